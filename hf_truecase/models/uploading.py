"""A checkpoint's folder, as one commit to a Hub repository."""

import glob
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, ModelCard, get_token

from .checkpoint_files import (
    ADAPTER_FILES,
    CARD_FILE,
    EXPORT_TOKENIZER_FILE,
    MANIFEST_FILE,
    WEIGHT_FILES,
    with_input_truecaser,
)
from .phrase_counts import PHRASE_FILE


def require_token(token: str | bool | None) -> None:
    """Fail now if an upload would fail for want of a token."""
    if not (token if isinstance(token, str) else token is not False and get_token()):
        raise OSError("no Hugging Face token was found; run `hf auth login`, or set HF_TOKEN")


def _settle_card(hub: HfApi, file: Path, repo_id: str, spare_card: str, tags: Sequence[str]) -> None:
    """A folder without a card leaves the repository the one that it has. The example gets the repository's name."""
    if file.exists():
        text = file.read_text(encoding="utf-8")
    elif CARD_FILE in hub.list_repo_files(repo_id):
        text = Path(hub.hf_hub_download(repo_id, CARD_FILE)).read_text(encoding="utf-8")
    elif not (text := spare_card):
        return
    card = ModelCard(re.sub(r'(?m)^name = ".*"$', f"name = {json.dumps(repo_id)}", text, count=1))
    if tags:
        card.data["tags"] = list(dict.fromkeys([*(card.data.get("tags") or ()), *tags]))
    card.save(file)


def _exported_files(hub: HfApi, repo_id: str, revision: str | None) -> list[str]:
    """The files that an export of ours put in the repository, as its manifest lists them."""
    if revision and not hub.revision_exists(repo_id, revision):
        revision = None
    present = hub.list_repo_files(repo_id, revision=revision)
    found = []
    for path in with_input_truecaser([MANIFEST_FILE]):
        if path not in present:
            continue
        try:
            manifest = json.loads(Path(hub.hf_hub_download(repo_id, path, revision=revision)).read_bytes())
            graphs = [name for name in manifest["sha256"] if name.endswith(".onnx")]
        except (ValueError, KeyError, TypeError, AttributeError):
            continue  # Another tool's file of that name.
        folder = path.removesuffix(MANIFEST_FILE)
        found += [glob.escape(folder + name) for name in (*graphs, MANIFEST_FILE, EXPORT_TOKENIZER_FILE)]
    return found


def upload_checkpoint(
    folder: Path,
    repo_id: str,
    token: str | bool | None = None,
    private: bool | None = None,
    revision: str | None = None,
    spare_card: str = "",
    tags: Sequence[str] = (),
    **commit_options: Any,
) -> Any:
    """`folder` is a copy, as its card is edited. Earlier weights and exports go, or they could pass for the new."""
    require_token(token)
    hub = HfApi(token=token)
    try:
        full_id = hub.create_repo(repo_id, private=private, exist_ok=True).repo_id
        # The Hub leaves a repository that exists as it is.
        if private and hub.repo_info(full_id).private is False:
            raise OSError("it exists and is public; make it private in its settings, or choose another name")
        if revision and not revision.startswith("refs/pr") and not commit_options.get("create_pr"):
            hub.create_branch(full_id, branch=revision, exist_ok=True)
        _settle_card(hub, folder / CARD_FILE, full_id, spare_card, tags)
        replaced = with_input_truecaser([*WEIGHT_FILES, *ADAPTER_FILES, PHRASE_FILE]) + _exported_files(
            hub, full_id, revision
        )
        return hub.upload_folder(
            repo_id=full_id, folder_path=folder, revision=revision, delete_patterns=replaced, **commit_options
        )
    except Exception as error:  # The client raises its HTTP library's errors as well as its own.
        root = error.__cause__ if isinstance(error, RuntimeError) and error.__cause__ else error  # From a large file.
        cause = getattr(root, "server_message", None) or " ".join(str(root).split())
        status = getattr(getattr(root, "response", None), "status_code", None)
        hint = f" ({status}; the token needs write access to it)" if status in (401, 403) else ""
        raise OSError(f"the upload to {repo_id} failed: {cause}{hint}") from error
