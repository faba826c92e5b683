import html
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--virtual-time-budget=5000",
    "--dump-dom",
]
# The page goes into frames, since a headless window cannot be as narrow as a phone.
PROBE = """<!DOCTYPE html><meta charset="utf-8">%s<pre></pre><script>
onload = async () => {
  const found = {};
  for (const frame of document.querySelectorAll("iframe")) {
    const page = frame.contentDocument, all = (what) => [...page.querySelectorAll(what)];
    await page.fonts.ready;
    found[frame.width] = {
      sideways: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      fonts: [...page.fonts].map((font) => font.status),
      formulas: all("math").length,
      untypeset: all("code, merror").length,
      clipped: all(".formula").filter((box) => box.scrollWidth > box.clientWidth + 1).length,
      images: all("img").map((image) => image.naturalWidth > 0 && image.alt != ""),
      dead_links: all("a[href^='#']").filter((a) => !page.getElementById(a.hash.slice(1))).length,
      text: page.body.innerText,
    };
  }
  document.querySelector("pre").textContent = JSON.stringify(found);
};
</script>"""


@pytest.fixture(scope="session")
def course():
    return Path(__file__).with_name("course")


@pytest.fixture
def browse(tmp_path, needs):
    """Opens a page in Chromium, and returns what is seen on a phone and on a desktop."""

    def opened(path):
        page = html.escape(path.read_text(encoding="utf-8"))
        frames = "".join(f'<iframe width="{w}" srcdoc="{page}"></iframe>' for w in (375, 1200))
        probe = tmp_path / "probe.html"
        probe.write_text(PROBE % frames, encoding="utf-8")
        as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        command = [needs("chromium"), *FLAGS, *as_root, f"--user-data-dir={tmp_path / 'profile'}"]
        dom = subprocess.run([*command, probe.as_uri()], capture_output=True, check=True).stdout
        seen = json.loads(html.unescape(re.findall(r"<pre>(.*?)</pre>", dom.decode(), re.S)[-1]))
        return seen["375"], seen["1200"]

    return opened


@pytest.fixture
def compile_tex(needs):
    """Runs pdflatex once, and returns its complaints about the layout and the fonts."""

    def complaints(path):
        command = [needs("pdflatex"), "-interaction=nonstopmode", "-halt-on-error"]
        done = subprocess.run([*command, path.name], cwd=path.parent, capture_output=True)
        log = path.with_suffix(".log").read_text(errors="replace")
        assert done.returncode == 0, log[-2000:]
        return re.findall(r"^(?:Overfull|Missing character).*", log, re.M)

    return complaints
