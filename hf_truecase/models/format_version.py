"""The version of the checkpoint format, which every config stores."""

FORMAT_VERSION = 1


def check_format_version(version: int) -> None:
    if not isinstance(version, int) or version < 1:
        raise ValueError(f"format_version must be a positive whole number, not {version!r}")
    if version > FORMAT_VERSION:
        raise ValueError(
            f"the checkpoint has format version {version}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade hf-truecase"
        )
