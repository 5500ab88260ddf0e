"""A real JupyterLab in Chromium, for the browser tests and benchmarks/editor.py."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import nbformat
from nbformat.sign import NotebookNotary

PATIENCE = 120  # seconds; the first kernel value may have to be compiled on a busy machine
SETTLED = ".tk-editor:not(.tk-busy):not(.tk-outdated)"


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


def expect(locator):
    from playwright.sync_api import expect  # late, so that the tests can skip where it is missing

    expect.set_options(timeout=1000 * PATIENCE)
    return expect(locator)


@contextmanager
def _server(folder):
    """Start Lab on a free loopback port, away from the user's own settings, and give its address."""
    quiet = folder / "settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"
    quiet.parent.mkdir(parents=True)
    quiet.write_text(json.dumps({"fetchNews": "false"}))  # or a pop-up asks
    places = {"JUPYTERLAB_SETTINGS_DIR": "settings", "JUPYTERLAB_WORKSPACES_DIR": "workspaces"}
    places |= {name: name.lower() for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")}
    places["JUPYTER_RUNTIME_DIR"] = "runtime"
    token = secrets.token_hex()
    environment = os.environ | {name: str(folder / place) for name, place in places.items()}
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--LabApp.expose_app_in_browser=True",
    ]
    log = folder / "lab.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=environment | {"JUPYTER_TOKEN": token}, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + PATIENCE
        while "is running at" not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
        (about,) = (folder / "runtime").glob("jpserver-*.json")
        yield json.loads(about.read_text())["url"], token
    finally:
        process.terminate()  # Lab shuts its kernels down first
        try:
            process.wait(PATIENCE)
        finally:
            process.kill()


@contextmanager
def open_lab(folder, width=1200, height=1400, **options):
    from playwright.sync_api import sync_playwright

    kernel = {"name": "python3", "display_name": "Python 3"}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()], metadata={"kernelspec": kernel})
    nbformat.write(notebook, folder / "editor.ipynb")
    with _server(folder) as (url, token), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        page = browser.new_page(viewport={"width": width, "height": height}, **options)
        page.set_default_timeout(1000 * PATIENCE)
        lab = Lab(page, url, folder)
        page.goto(f"{url}lab/tree/editor.ipynb?token={token}")
        lab.wait_until_idle("editor.ipynb")
        page.evaluate("async () => { await jupyterapp.restored; jupyterapp.shell.collapseLeft(); }")
        yield lab
        browser.close()


class Lab:
    """One open notebook. `problems` gathers the widgets' script errors, and requests that leave Lab."""

    def __init__(self, page, url, folder):
        self.page, self.folder, self.problems = page, folder, []
        own = (url, "blob:", "data:")
        page.on(
            "pageerror", lambda error: "blob:" in (error.stack or "") and self.problems.append(error.stack)
        )
        page.on("request", lambda request: request.url.startswith(own) or self.problems.append(request.url))

    def wait_until_idle(self, name):
        self.page.wait_for_function(
            """name => {
                const context = window.jupyterapp?.shell.currentWidget?.sessionContext;
                return context?.path === name && context.session?.kernel?.status === "idle";
            }""",
            arg=name,
        )

    def open(self, notebook, name):
        """Open another notebook, trusted, as `tk lab` leaves the lessons."""
        nbformat.write(notebook, self.folder / name)
        notary = NotebookNotary(data_dir=str(self.folder / "jupyter_data_dir"))
        notary.sign(notebook)
        notary.store.close()
        self.page.evaluate(
            "async path => { await jupyterapp.commands.execute('docmanager:open', { path }); }", name
        )
        self.wait_until_idle(name)

    def run(self, code):
        """Run `code` as the notebook's first cell, and give that cell's output area."""
        self.page.evaluate(
            """async (code) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                notebook.widgets[0].model.sharedModel.setSource(code);
                notebook.activeCellIndex = 0;
                await jupyterapp.commands.execute("notebook:run-cell");
            }""",
            code,
        )
        output = self.page.locator(".jp-Cell-outputArea").first
        assert "Traceback" not in output.text_content(), output.text_content()
        return output

    def ask(self, expression):
        """The value of a Python expression in the notebook's kernel, by way of JSON."""
        reply = self.page.evaluate(
            """async (answer) => {
                const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
                const request = { code: "", silent: true, user_expressions: { answer } };
                return (await kernel.requestExecute(request).done).content.user_expressions.answer;
            }""",
            f"__import__('json').dumps({expression}).encode().hex()",
        )
        assert reply["status"] == "ok", reply
        return json.loads(bytes.fromhex(reply["data"]["text/plain"].strip("'")))

    def set_theme(self, name):
        theme = f"JupyterLab {name}"
        self.page.evaluate("theme => jupyterapp.commands.execute('apputils:change-theme', { theme })", theme)
        self.page.wait_for_selector(f"body[data-jp-theme-name='{theme}']", state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")
