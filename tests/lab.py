"""A real JupyterLab in Chromium, for the browser tests and benchmarks/editor.py.

A test module gets the fixture `lab` by `pytest_plugins = ["lab"]`, and one server and browser of its own.
It imports helpers from here too, so pytest is told: PYTEST_DONT_REWRITE
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import nbformat
import pytest
from nbformat.sign import NotebookNotary

PATIENCE = int(
    os.environ.get("TK_PATIENCE", 120)
)  # seconds; the first kernel value may have to be compiled on a busy machine
SETTLED = ".tk-editor:not(.tk-busy):not(.tk-outdated)"
# Chromium calls nobody by itself, and can reach no host but ours, whatever a page names.
OFFLINE = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    *("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
]
FIREFOX_OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.auto": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    pytest.importorskip("playwright", reason="needs Playwright")
    if not find_chromium():
        pytest.skip("needs chromium on the PATH")
    with open_lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture
def lab(session):
    session.problems.clear()
    yield session
    assert session.problems == []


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
        "--JupyterNotebookApp.expose_app_in_browser=True",  # the same server has Notebook 7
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
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=OFFLINE)
        page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
        lab = Lab(page, url, token, folder)
        page.goto(f"{url}lab/tree/editor.ipynb?token={token}")
        lab.wait_until_idle("editor.ipynb")
        page.evaluate("async () => { await jupyterapp.restored; jupyterapp.shell.collapseLeft(); }")
        yield lab
        browser.close()


RUN = """async ([code, fresh]) => {
    const notebook = jupyterapp.shell.currentWidget.content;
    if (fresh) {
        notebook.model.sharedModel.insertCell(0, { cell_type: "code", metadata: { trusted: true } });
        notebook.model.sharedModel.deleteCell(1);
    }
    if (code !== null) notebook.widgets[0].model.sharedModel.setSource(code);
    notebook.activeCellIndex = 0;
    await jupyterapp.commands.execute("notebook:run-cell");
}"""
IDLE = """name => {
    const context = window.jupyterapp?.shell.currentWidget?.sessionContext;
    return context?.path === name && context.session?.kernel?.status === "idle";
}"""


class Lab:
    """One open notebook. `problems` gathers the widgets' script errors, and requests that leave Lab."""

    def __init__(self, page, url, token, folder):
        self.page, self.url, self.token, self.folder, self.problems = page, url, token, folder, []
        page.set_default_timeout(1000 * PATIENCE)
        own = (url, "blob:", "data:")
        page.on(
            "pageerror", lambda error: "blob:" in (error.stack or "") and self.problems.append(error.stack)
        )
        page.on("request", lambda request: request.url.startswith(own) or self.problems.append(request.url))

    def wait_until_idle(self, name):
        self.page.wait_for_function(IDLE, arg=name)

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
        """Run `code` in a new first cell, which has no kept work, and give that cell's output area."""
        return self._run(code, fresh=True)

    def rerun(self, code=None):
        """Run the first cell again, with other code if that is given."""
        return self._run(code, fresh=False)

    def _run(self, code, fresh):
        self.page.evaluate(RUN, [code, fresh])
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

    def restart(self):
        self.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_until_idle(self.page.evaluate("jupyterapp.shell.currentWidget.context.path"))

    def save(self):
        """Save the notebook, and give what is then on disk."""
        self.page.evaluate("() => jupyterapp.shell.currentWidget.context.save()")
        path = self.page.evaluate("jupyterapp.shell.currentWidget.context.path")
        return nbformat.read(self.folder / path, as_version=4)

    @contextmanager
    def notebook_7(self):
        """The same notebook and kernel in Notebook 7, as another `Lab`."""
        other = Lab(self.page.context.new_page(), self.url, self.token, self.folder)
        try:
            other.page.goto(f"{self.url}notebooks/editor.ipynb")
            other.wait_until_idle("editor.ipynb")
            yield other
            assert other.problems == []
        finally:
            other.page.close()

    @contextmanager
    def firefox(self):
        """The same notebook and kernel in JupyterLab in Firefox."""
        webdriver = pytest.importorskip("selenium.webdriver", reason="needs Selenium")
        binary, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
        if not (binary and driver):
            pytest.skip("needs firefox and geckodriver on the PATH")
        options = webdriver.FirefoxOptions()
        options.binary_location = binary
        options.add_argument("-headless")
        for name, value in FIREFOX_OFFLINE.items():
            options.set_preference(name, value)
        # With the driver's path given, Selenium does not start its manager, which would download one.
        with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
            browser.set_window_size(1200, 1400)
            browser.set_script_timeout(PATIENCE)
            browser.get(f"{self.url}lab/workspaces/firefox/tree/editor.ipynb?token={self.token}")
            firefox = Firefox(browser)
            firefox.wait(f"({IDLE})('editor.ipynb') && !document.querySelector('#jupyterlab-splash')")
            yield firefox

    def set_theme(self, name):
        theme = f"JupyterLab {name}"
        self.page.evaluate("theme => jupyterapp.commands.execute('apputils:change-theme', { theme })", theme)
        self.page.wait_for_selector(f"body[data-jp-theme-name='{theme}']", state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")


class Firefox:
    """JupyterLab under Selenium, since Playwright drives only its own build of Firefox."""

    def __init__(self, driver):
        self.driver = driver

    def wait(self, expression):
        """The value of a JavaScript expression, once it is truthy."""
        from selenium.webdriver.support.wait import WebDriverWait

        value = f"return {expression}"
        return WebDriverWait(self.driver, PATIENCE, 0.1).until(lambda d: d.execute_script(value), expression)

    def find(self, css, text=""):
        """The first element that matches and holds the text, once there is one."""
        matches = f"[...document.querySelectorAll({json.dumps(css)})]"
        return self.wait(f"{matches}.find((each) => each.textContent.includes({json.dumps(text)}))")

    def click(self, css, keys=""):
        from selenium.webdriver import ActionChains

        element = self.find(css)
        self.driver.execute_script("arguments[0].scrollIntoView({ block: 'center' })", element)
        ActionChains(self.driver).click(element).send_keys(keys).perform()

    def run(self, code):
        self.driver.execute_script(f"return ({RUN})(arguments)", code, True)

    def rerun(self):
        self.driver.execute_script(f"return ({RUN})(arguments)", None, False)
