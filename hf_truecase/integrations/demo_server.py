"""Serving the demo page on loopback. The page calls no other host, and the server only to download a base model."""

import os
import tempfile
from typing import Any

from ..errors import InputError

_LARGEST_FILE = "20mb"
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


def serve(port: int | None, opens_browser: bool) -> None:
    """Serve the page until it is interrupted. Uploads and results lie in a private folder, which is then removed."""
    with tempfile.TemporaryDirectory(prefix="hf-truecase-demo-") as folder:
        os.environ |= {"GRADIO_ANALYTICS_ENABLED": "False", "GRADIO_TEMP_DIR": folder}
        import gradio
        from starlette.middleware import Middleware
        from starlette.middleware.trustedhost import TrustedHostMiddleware

        from .demo_page import STYLE, build_page

        # A web site whose name has been pointed at this machine is refused.
        only_local = Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
        theme = gradio.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"])
        theme.set(block_info_text_color="*neutral_600", block_info_text_color_dark="*neutral_300")
        page = build_page(folder)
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
                css=STYLE,
                theme=theme,
                app_kwargs={"middleware": [only_local, Middleware(_SameHostOnly)]},
            )
        except OSError as error:
            raise InputError(f"cannot serve the page on port {port or 7860}; name another with --port") from error
        print(f"The page is at {address}. Press Ctrl+C to stop.", flush=True)
        page.block_thread()
