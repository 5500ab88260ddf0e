"""Start `tk lab` in the current folder, and check that it serves the tour and the editor's extension."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
command = [Path(sys.executable).with_name("tk"), "lab", "tree-kernels", f"--port={port}", "--ip=127.0.0.1"]
command += [
    "--no-browser",
    "--allow-root",
    "--LabApp.extension_manager=readonly",
    "--ServerApp.log_level=ERROR",
]
lab = subprocess.Popen(command, env=os.environ | {"JUPYTER_TOKEN": "check"})


def get(path):
    return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/{path}?token=check").read().decode()


try:
    for _ in range(240):
        assert lab.poll() is None, "tk lab stopped"
        try:
            page = get("lab")
            break
        except OSError:
            time.sleep(0.5)
    assert "anywidget" in page and "jupyterlab-manager" in page, "JupyterLab can't show widgets"
    assert json.loads(get("api/contents/00_tour.ipynb"))["content"]["cells"]
finally:
    lab.terminate()
    lab.wait()
