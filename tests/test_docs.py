"""The manual's examples run as written, and its options and links exist."""

import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import typer

from kikite.commands import app

ROOT = Path(__file__).parents[1]
PAGES = {
    str(page.relative_to(ROOT)): page.read_text("utf-8")
    for page in sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
}

#: A block marked `py` needs things of the reader's own. These stand in, by the module it imports.
STAND_INS = {
    "kikite.integrations.pipecat": """
from pipecat_agent import *
context, stt, llm, tts = LLMContext(), FrameProcessor(), Llm(), Tts()
class transport:
    input = output = FrameProcessor
""",
    "kikite.integrations.livekit": """
from livekit.agents import NOT_GIVEN
from livekit_agent import *
stt, llm, tts, MyAgent = Stt(), Llm(), None, lambda: Agent(instructions="")
class ctx:
    room = NOT_GIVEN
""",
}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def run(program, folder):
    (folder / "page.py").write_text(program, "utf-8")
    result = subprocess.run([sys.executable, "page.py"], cwd=folder, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if blocks(text, "python")])
def test_examples_run(page, tmp_path):
    run("\n".join(blocks(PAGES[page], "python")), tmp_path)


@pytest.mark.parametrize(
    "fragment",
    sorted({block for text in PAGES.values() for block in blocks(text, "py")}),
    ids=lambda fragment: fragment.partition("\n")[0],
)
def test_fragments_run_among_stand_ins(fragment, tmp_path, request):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    if "kikite.asr" in fragment:
        (tmp_path / "small").symlink_to(request.getfixturevalue("whisper"))
        shutil.copy(ROOT / "tests/audio/speech.ogg", tmp_path / "story.m4a")
    setup = "".join(code for module, code in STAND_INS.items() if module in fragment)
    body = textwrap.indent(fragment, "    ")
    run(f"import asyncio\n{setup}\nasync def main():\n{body}\nasyncio.run(main())", tmp_path)


@pytest.mark.parametrize("page", PAGES)
def test_commands_have_the_options_that_are_shown(page):
    for line in re.findall(
        r"(?:^|`|&& )kikite ([^`\n#&|]+)", PAGES[page].replace("\\\n", ""), re.M
    ):
        command, words = typer.main.get_command(app), line.split()
        while words and hasattr(command, "commands") and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= {*known, "--help"}, line


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", PAGES[page]):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.+)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in titles]
