"""Does one application's task with refs, saves it, and replays it. The database is the judge."""

import os
import re
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

from servers import PASSWORD, USER, Django, Gitea, Server, Wagtail

APP, BINARY = sys.argv[1:]


def novi(*arguments: str) -> str:
    ran = subprocess.run([BINARY, *arguments], capture_output=True, text=True)
    if ran.returncode:
        sys.exit(f"{arguments} ended with {ran.returncode}:\n{ran.stdout}{ran.stderr}")
    return ran.stdout


def step(code: str) -> None:
    """Runs code in which `<role "name">` stands for the ref that a snapshot shows beside it."""
    view = novi("exec", "No1", "-c", "snap(limit=0)") if "<" in code else ""

    def ref(words: re.Match[str]) -> str:
        mark, label = r"\[ref=(\w+)\]", re.escape(words[1])
        found = re.search(f"{label}.*?{mark}", view) or re.search(f"{mark}.*: {label}\n", view)
        if not found:
            sys.exit(f"No ref follows {words[1]} in:\n{view}")
        return repr(found[1])

    novi("exec", "No1", "-c", re.sub(r"<(.+?)>", ref, code))


def django(server: Server, group: str, user: str, first_name: str) -> None:
    step(f"goto('{server.url}/admin/auth/group/add/')")
    step(f'fill(<textbox "Name:">, {group!r})')
    for model in ("group", "user", "permission"):
        permission = f"Authentication and Authorization | {model} | Can add {model}"
        step(f"select(<listbox \"Available permissions>, {permission!r})")
        step('click(<button "Choose selected>)')
    step('click(<button "Save">)')
    step(f"goto('{server.url}/admin/auth/user/add/')")
    step(f'fill(<textbox "Username:">, {user!r}); click(<radio "Disabled">)')
    step('click(<button "Save and continue editing">)')
    step(f'fill(<textbox "First name:">, {first_name!r}); set_checked(<checkbox "Staff status">, True)')
    step(f'select(<listbox "Available groups>, {group!r})')
    step('click(<button "Choose selected groups">)')
    step('click(<button "Save">)')


def django_holds(server: Server, group: str, user: str, first_name: str) -> bool:
    return server.query(
        """select first_name, is_staff, count(*) from auth_user u
        join auth_user_groups m on m.user_id = u.id join auth_group g on g.id = m.group_id
        join auth_group_permissions p on p.group_id = g.id where username = ? and g.name = ?""",
        user,
        group,
    ) == [(first_name, 1, 3)]


def gitea(server: Server, repository: str, label: str, title: str) -> None:
    step(f"goto('{server.url}/repo/create')")
    step(f'fill(<textbox "Repository Name>, {repository!r}); set_checked(<checkbox "Make repository private">, True)')
    step('click(<button "Create Repository">)')
    step(f"goto('{server.url}/{USER}/{repository}/labels')")
    step('click(<button "New Label">)')
    step(f'fill(<textbox "Label name>, {label!r}); fill(<textbox "#>, "#aa0000")')
    step('click(<button "Save">)')
    step(f"goto('{server.url}/{USER}/{repository}/issues/new')")
    step(f'fill(<textbox "Title">, {title!r})')
    step(f"select(<Labels>, {label!r})")
    step(f"select(<Assignees>, {USER!r})")
    step('click(<button "Create Issue">)')
    step("fill(<textbox \"Leave a comment\">, 'Fixed')")
    step('click(<button "Close with Comment">)')


def gitea_holds(server: Server, repository: str, label: str, title: str) -> bool:
    return server.query(
        """select is_private, i.name, is_closed, l.name, c.content from repository r
        join issue i on i.repo_id = r.id join issue_label m on m.issue_id = i.id
        join label l on l.id = m.label_id join issue_assignees a on a.issue_id = i.id
        join comment c on c.issue_id = i.id and c.type = 0 where r.name = ?""",
        repository,
    ) == [(1, title, 1, label, "Fixed")]


def wagtail(server: Server, file: str, caption: str, title: str) -> None:
    step(f"goto('{server.url}/admin/images/add/')")
    step(f'upload(<button "File>, {file!r})')
    step(f'fill(<textbox "Title>, {caption!r}); click(<button "Upload">)')
    step(f"goto('{server.url}/admin/pages/3/')")
    step('click(<link "Add child page">)')
    step(f'fill(<textbox "Title>, {title!r})')
    step('click(<button "Save draft">)')


def wagtail_holds(server: Server, file: str, caption: str, title: str) -> bool:
    images = server.query("select file from wagtailimages_image where title = ?", caption)
    pages = server.query("select live from wagtailcore_page where title = ?", title)
    return (images, pages) == ([(f"original_images/{file}",)], [(0,)])


def write_picture(name: str, shade: int) -> None:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    head = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes([0, shade])))
    Path(name).write_bytes(b"\x89PNG\r\n\x1a\n" + head + pixels + chunk(b"IEND", b""))


# Each has its server, its task, its judge, and the values to record and to replay with.
TASKS = {
    "django": (
        Django,
        django,
        django_holds,
        {"group": "Editors", "user": "minji", "first_name": "민지"},
        {"group": 'Night "B" >> crew', "user": "o.neil", "first_name": "O'Neil \\ 서준"},
    ),
    "gitea": (
        Gitea,
        gitea,
        gitea_holds,
        {"repository": "garden", "label": "urgent", "title": "물 주기"},
        {"repository": "kitchen", "label": "next week", "title": '설거지 "today"'},
    ),
    "wagtail": (
        Wagtail,
        wagtail,
        wagtail_holds,
        {"file": "dark.png", "caption": "Harbour", "title": "Week 52"},
        {"file": "light.png", "caption": "항구 at noon", "title": "Week 53's \"news\""},
    ),
}


def as_flags(values: dict[str, str]) -> list[str]:
    return [part for name, value in values.items() for part in ("--arg", f"{name}={value}")]


def sign_in(server: Server) -> None:
    check = ("--check", server.url + server.check_path, "--signed-out", server.login_path)
    login = ("--login-url", server.url + server.login_path, "--user", USER, "--secret", "admin")
    fields = ("--user-field", f"label={server.user_label}", "--password-field", "[type=password]")
    os.environ["NOVI_BROWSER_SECRET_ADMIN"] = PASSWORD
    novi("add", "No1", "--site", APP, *check, *login, *fields)
    novi("login", "No1", "--session", "login")


def main(folder: Path) -> None:
    start, task, holds, recorded, replayed = TASKS[APP]
    write_picture("dark.png", 0)
    write_picture("light.png", 255)
    (folder / "site").mkdir()
    server = start(folder / "site")
    server.start()
    try:
        sign_in(server)
        task(server, **recorded)
        if not holds(server, **recorded):
            sys.exit("The task was not done by hand.")
        print(novi("recipe", "save", "task", "-p", "No1", *as_flags(recorded)))
        novi("close", "--all")
        server.stop()
        server.start()
        began = time.monotonic()
        print(novi("run", "No1", "task", *as_flags(replayed)))
        print(f"Replayed in one call and {time.monotonic() - began:.1f} s, with the browser's start.")
        if not holds(server, **replayed):
            sys.exit("The replay exited with 0, and the database does not hold its values.")
    finally:
        novi("close", "--all")
        server.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.chdir(temporary)
        main(Path(temporary))
