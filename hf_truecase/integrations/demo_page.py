"""The page of `hf-truecase demo`. It is served on loopback, and neither it nor the server calls any other host."""

import os
import tempfile
from typing import Any

from ..errors import InputError
from .previews import Preview, preview_file, preview_text

_LARGEST_FILE = "20mb"
_LONGEST_TEXT = 200_000
_EXAMPLE = (
    "hi this is maria lopez from siemens in lisbon did you get my invoice if not please call me on 555 201 7788 "
    "or write to maria@example.org"
)
# Gradio's own page names other hosts, for fonts and a script.
_ONLY_THIS_HOST = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"


class _SameHostOnly:
    """Middleware that tells the browser to load nothing from elsewhere."""

    def __init__(self, app: Any) -> None:
        self._app = app

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        async def send_with_policy(message: Any) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"content-security-policy", _ONLY_THIS_HOST.encode())]
            await send(message)

        await self._app(scope, receive, send_with_policy)


def _build_page(folder: str) -> Any:
    import gradio

    def shown(preview: Preview) -> tuple[object, ...]:
        files = gradio.update(value=preview.files or None, visible=bool(preview.files))
        messages = gradio.update(value="\n".join(preview.messages), visible=bool(preview.messages))
        return preview.punctuated, preview.tagged, preview.redacted, files, messages

    def from_text(text: str) -> tuple[object, ...]:
        if len(text) > _LONGEST_TEXT:
            return shown(Preview(messages=[f"The page takes {_LONGEST_TEXT:,} characters; the commands take more."]))
        return shown(preview_text(text))

    def from_file(path: str | None, field: str) -> tuple[object, ...]:
        return shown(preview_file(path, field.strip(), folder) if path else Preview())

    with gradio.Blocks(title="hf-truecase", analytics_enabled=False) as page:
        gradio.Markdown("# hf-truecase\nPaste text or drop a file. Nothing leaves this machine.")
        with gradio.Row():
            with gradio.Column():
                text = gradio.Textbox(_EXAMPLE, label="Text", lines=4)
                button = gradio.Button("Run", variant="primary")
                file = gradio.File(label="File", height=140)
                field = gradio.Textbox(label="For a table, the field that holds the text")
            with gradio.Column():
                outputs = [
                    gradio.Textbox(label="Punctuated", lines=3, interactive=False),
                    gradio.HighlightedText(label="Tagged", elem_id="tagged"),
                    gradio.Textbox(label="Redacted", lines=3, interactive=False),
                    gradio.File(label="Whole results", file_count="multiple", interactive=False, visible=False),
                    gradio.Textbox(label="Messages", interactive=False, visible=False),
                ]
        button.click(from_text, text, outputs)
        gradio.on([file.upload, field.submit], from_file, [file, field], outputs)
    return page


def serve(port: int | None, opens_browser: bool) -> None:
    """Until it is interrupted. Uploads and results lie in a private folder, which is then removed."""
    with tempfile.TemporaryDirectory(prefix="hf-truecase-demo-") as folder:
        os.environ |= {"GRADIO_ANALYTICS_ENABLED": "False", "GRADIO_TEMP_DIR": folder}
        import gradio
        from starlette.middleware import Middleware
        from starlette.middleware.trustedhost import TrustedHostMiddleware

        # A web site whose name has been pointed at this machine is refused.
        only_local = Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
        page = _build_page(folder)
        try:
            _, address, _ = page.launch(
                server_name="127.0.0.1",
                server_port=port,
                share=False,
                ssr_mode=False,
                inbrowser=opens_browser,
                quiet=True,
                prevent_thread_lock=True,
                max_file_size=_LARGEST_FILE,
                footer_links=[],
                theme=gradio.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"]),
                app_kwargs={"middleware": [only_local, Middleware(_SameHostOnly)]},
            )
        except OSError as error:
            raise InputError(f"cannot serve the page on port {port or 7860}; name another with --port") from error
        print(f"The page is at {address}. Press Ctrl+C to stop.", flush=True)
        page.block_thread()
