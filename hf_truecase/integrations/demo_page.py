"""The layout of the page of `hf-truecase demo`, with a tab for text and a tab for files."""

from collections.abc import Callable, Sequence
from typing import Any

import gradio

from ..documents.pages import render_macro
from ..languages.codes import NAMES, XLM_R_LANGUAGES
from .previews import Choices, Preview, preview_file, preview_text, table_columns

_LONGEST_TEXT = 200_000
_EXAMPLE = (
    "hi this is maria lopez from siemens in lisbon did you get my invoice if not please call me on 555 201 7788 "
    "or write to maria@example.org"
)
_LEGEND = (
    "**PER** is a person, **LOC** a place or an address, **ORG** an organisation, and **MISC** any other name, such as "
    "a product or a nationality. **EMAIL**, **PHONE**, **CARD** and **DATE** are what they say, and **ID** is any "
    "other number, code or password."
)
_CAUTION = "Redaction can miss names and numbers. A person needs to check the result before it is shared."
# Dark text on a pale colour can be read in the light theme and in the dark one.
STYLE = """
.tagged p:first-child { padding-top: 14px }
.tagged p { white-space: pre-wrap; line-height: 2; margin: 0 }
.tagged mark, .tagged mark small { color: #111 }
.tagged mark { background: hsl(var(--hue) 85% 88%); border: 1px solid #333; border-radius: 4px; padding: .1em .3em }
.tagged mark small { font-size: .7em; font-weight: 700; margin-inline-start: .5em }
"""


def _controls() -> list[Any]:
    """Lay out a control for each field of `Choices`, in its order."""
    languages = sorted((NAMES[code], code) for code in XLM_R_LANGUAGES if code in NAMES)
    with gradio.Row():
        language = gradio.Dropdown([("Detect it", ""), *languages], value="", label="Language")
        accurate = gradio.Checkbox(label="Accurate", info="Larger models, for more languages. Downloads up to 1.6 GB.")
    with gradio.Row():
        numbers = gradio.Checkbox(label="Digits", info="Writes “twenty five” as 25.")
        clean = gradio.Checkbox(label="Clean read", info="Removes “um” and repeated words.")
        commands = gradio.Checkbox(label="Spoken punctuation", info="Obeys “comma” and “new line”.")
    with gradio.Row():
        replace = gradio.Textbox(
            label="Replacements", info="One on each line, as in: cooper netties,Kubernetes", lines=2
        )
        words = gradio.Number(0, label="Words in a cue", info="For short subtitles. 0 is no limit.", precision=0)
    return [language, accurate, numbers, clean, commands, replace, words]


def _results(tab: str) -> list[Any]:
    """Lay out a tab's results, with its messages and downloads first."""
    box = {"lines": 3, "max_lines": 8, "interactive": False, "autoscroll": False}
    messages = gradio.Textbox(label="Messages", interactive=False, visible=False, elem_id=f"{tab}-messages")
    files = gradio.File(label="Downloads", file_count="multiple", visible=False, elem_id=f"{tab}-downloads")
    punctuated = gradio.Textbox(label="Punctuated", elem_id=f"{tab}-punctuated", **box)
    redacted = gradio.Textbox(label="Redacted", info=_CAUTION, elem_id=f"{tab}-redacted", **box)
    tagged = gradio.HTML(
        label="Entities",
        show_label=True,
        container=True,
        max_height=240,
        elem_classes="tagged",
        elem_id=f"{tab}-tagged",
    )
    gradio.Markdown(_LEGEND)
    return [messages, files, punctuated, redacted, tagged]


def _shown(preview: Preview) -> tuple[object, ...]:
    """Return the value of each of `_results`."""
    paragraphs = []
    for text, entities in preview.tagged:
        spans = [(entity["start"], entity["end"], entity["entity_group"], entity["score"]) for entity in entities]
        paragraphs.append(render_macro("paragraph", text, spans, None))
    messages = gradio.update(value="\n".join(preview.messages), visible=bool(preview.messages))
    files = gradio.update(value=preview.files or None, visible=bool(preview.files))
    return messages, files, preview.punctuated, preview.redacted, "".join(paragraphs)


def _from_text(text: str, *controls: Any) -> Preview:
    if len(text) > _LONGEST_TEXT:
        return Preview(messages=[f"This tab takes {_LONGEST_TEXT:,} characters. Give a longer text as a file."])
    return preview_text(text, Choices(*controls))


def _columns_of(path: str | None) -> Any:
    """List a new file's columns, in place of the last file's."""
    columns, likeliest = table_columns(path) if path else ([], None)
    return gradio.update(choices=columns, value=likeliest, visible=bool(columns))


def _connect(starts: Sequence[Any], make: Callable[..., Preview], inputs: list[Any], results: list[Any]) -> None:
    """Show a preview after each of the events `starts`, and clear it once the inputs are no longer those it is of."""
    previewed = gradio.State()

    def run(*values: Any) -> tuple[object, ...]:
        return values, *_shown(make(*values))

    def clear_if_stale(earlier: Any, *values: Any) -> Any:
        return gradio.skip() if earlier in (None, values) else (None, *_shown(Preview()))

    clearing = clear_if_stale, [previewed, *inputs], [previewed, *results]
    # These steps take turns. Otherwise one that judged the old preview stale could finish late, and clear the new one.
    in_turn: dict[str, Any] = {"concurrency_id": "previews"}
    for start in starts:
        start(run, inputs, [previewed, *results], **in_turn).then(*clearing, show_progress="hidden", **in_turn)
    changes = [own.change for own in inputs]
    gradio.on(changes, *clearing, show_progress="hidden", trigger_mode="always_last", **in_turn)


def build_page(folder: str) -> Any:
    """Lay out the page, which writes its downloads under `folder`."""
    with gradio.Blocks(title="hf-truecase", analytics_enabled=False) as page:
        gradio.Markdown("# hf-truecase\nPunctuate, tag and redact a text or a file. It never leaves this machine.")
        with gradio.Tab("Text"), gradio.Row():
            with gradio.Column():
                text = gradio.Textbox(_EXAMPLE, label="Your text", lines=4, max_lines=8)
                run_text = gradio.Button("Run", variant="primary", elem_id="text-run")
                text_controls = _controls()
                text_controls.pop().visible = False  # A text has no cues.
            with gradio.Column():
                text_results = _results("text")
        with gradio.Tab("File"), gradio.Row():
            with gradio.Column():
                file = gradio.File(label="Your file", height=140, elem_id="file-input")
                with gradio.Row(equal_height=True):
                    column = gradio.Dropdown(label="Column with the text", allow_custom_value=True, visible=False)
                    run_file = gradio.Button("Run", variant="primary", elem_id="file-run")
                file_controls = _controls()
            with gradio.Column():
                file_results = _results("file")

        def from_file(path: str | None, column: str | None, *controls: Any) -> Preview:
            return preview_file(path, column, folder, Choices(*controls)) if path else Preview()

        _connect([run_text.click], _from_text, [text, *text_controls], text_results)
        dropped = file.change(_columns_of, file, column)
        _connect([run_file.click, dropped.then], from_file, [file, column, *file_controls], file_results)
    return page
