"""Each application as its makers ship it, on loopback, with an administrator and an SQLite database."""

import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

USER, PASSWORD = "ann", "correct-horse-7-battery"


class Server:
    database: str
    check_path: str
    login_path: str
    # The labels of the sign-in form.
    user_label: str
    password_label = "Password"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # The same port must serve again after a restart.
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.install()

    def install(self) -> None:
        raise NotImplementedError

    def command(self) -> list[str]:
        raise NotImplementedError

    def run(self, *command: str) -> None:
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self) -> None:
        log = self.folder / "server.log"
        with log.open("a") as output:
            self.process = subprocess.Popen(self.command(), cwd=self.folder, stdout=output, stderr=output)
        deadline = time.monotonic() + 180
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                return socket.create_connection(("127.0.0.1", self.port)).close()
            except OSError:
                time.sleep(0.1)
        self.stop()
        sys.exit(f"The server did not start:\n{log.read_text()}")

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def query(self, sql: str, *values: str) -> list[tuple]:
        with closing(sqlite3.connect(self.folder / self.database)) as connection:
            return connection.execute(sql, values).fetchall()


class Django(Server):
    database, check_path, login_path, user_label = "db.sqlite3", "/admin/", "/admin/login/", "Username"

    def install(self) -> None:
        self.start_project()
        os.environ["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
        manage = (sys.executable, "manage.py")
        self.run(*manage, "migrate")
        self.run(*manage, "createsuperuser", "--noinput", "--username", USER, "--email", "ann@example.com")

    def start_project(self) -> None:
        self.run(sys.executable, "-m", "django", "startproject", "mysite", ".")

    def command(self) -> list[str]:
        return [sys.executable, "manage.py", "runserver", "--noreload", f"127.0.0.1:{self.port}"]


class Wagtail(Django):
    def start_project(self) -> None:
        self.run(str(Path(sys.executable).with_name("wagtail")), "start", "mysite", ".")
        with (self.folder / "mysite/settings/dev.py").open("a") as settings:
            settings.write("WAGTAIL_ENABLE_UPDATE_CHECK = False\nWAGTAIL_GRAVATAR_PROVIDER_URL = None\n")


class Gitea(Server):
    database, check_path, login_path = "gitea.db", "/user/settings", "/user/login"
    user_label = "Username or Email Address"

    def install(self) -> None:
        os.environ["PATH"] = os.environ["GITEA_BIN"] + os.pathsep + os.environ["PATH"]
        (self.folder / "app.ini").write_text(
            f"""I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {self.port}
ROOT_URL = {self.url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {self.folder / self.database}
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""
        )
        self.run(*self.gitea("migrate"))
        account = ("--username", USER, "--password", PASSWORD, "--email", "ann@example.com")
        self.run(*self.gitea("admin", "user", "create", "--admin", "--must-change-password=false", *account))

    def gitea(self, *arguments: str) -> list[str]:
        return ["gitea", "--work-path", str(self.folder), "--config", str(self.folder / "app.ini"), *arguments]

    def command(self) -> list[str]:
        return self.gitea("web")
