//! Every command that is not a helper.

use super::{Command, Flag, Operand, Presence};

pub(super) const fn required(name: &'static str) -> Operand {
    Operand { name, presence: Presence::Required }
}

pub(super) const fn optional(name: &'static str) -> Operand {
    Operand { name, presence: Presence::Optional }
}

const PROFILE: Flag = Flag::option("profile", "P", "The profile; - is the guest").short('p');
const SITE: Flag = Flag::option("site", "S", "The site: its name, a part of it, or its URL");
const SESSION: Flag = Flag {
    alias: Some("card"),
    ..Flag::option("session", "ID", "Whose tabs, refs and variables. Default: the caller's")
};
const ISOLATED: Flag =
    Flag::switch("isolated", "Give the session cookies of its own, which are not kept");
const TIMEOUT: Flag = Flag::option("timeout", "SECONDS", "Stop after this long. Default: 120");
const HEADED: Flag = Flag::switch("headed", "Show the browser's window");
const FOR_PERSON: Flag = Flag::option("note", "TEXT", "What the person should do");
const PUT: Flag = Flag {
    repeats: true,
    ..Flag::option("put", "FILE", "With NOVI_BROWSER_REMOTE: send this file along. Repeatable")
};
const ARG: Flag = Flag {
    repeats: true,
    ..Flag::option("arg", "NAME=VALUE", "What arg(NAME) gives the script. Repeatable")
};
const PROVIDER: Flag =
    Flag::option("provider", "KIND", "The guest's browser: managed, cdp, extension or grid");
const CDP: Flag =
    Flag::option("cdp", "URL", "The cdp provider's http, ws or wss endpoint, or auto");
const GRID: Flag = Flag::option("grid", "URL", "The Selenium Grid to lease a browser from");
const AUTO_FOLDER: Flag =
    Flag::option("user-data-dir", "DIR", "With --cdp auto: the running browser's folder");
const FOCUS: Flag = Flag::switch("focus", "Bring the session's tab to the front");
const NOTE_URL: Flag = Flag::option("url", "U", "The site, by a URL on its host");

pub(super) const EVERYWHERE: &[Flag] = &[
    Flag { doc: "", ..SESSION },
    Flag::switch("json", "Print one JSON object"),
    Flag { doc: "", ..PUT },
];
pub(super) const FOR_HELPERS: &[Flag] =
    &[PROFILE, SITE, SESSION, ISOLATED, TIMEOUT, PROVIDER, CDP, GRID, AUTO_FOLDER, FOCUS];

pub const COMMANDS: &[Command] = &[
    Command {
        name: "list",
        summary: "Show profiles, their sites and logins, live sessions and open intents.",
        operands: &[],
        flags: &[],
        example: "",
    },
    Command {
        name: "add",
        summary: "Add a site to a profile, or update one. A new profile is made as needed.",
        operands: &[required("profile")],
        flags: &[
            Flag { doc: "The profile", ..PROFILE },
            Flag::option("site", "S", "The site's name"),
            Flag::option("check", "URL", "A page that only a signed-in user gets"),
            Flag {
                repeats: true,
                ..Flag::option(
                    "signed-out",
                    "MARKER",
                    "Part of the URL that a signed-out user is sent to. Repeatable",
                )
            },
            Flag::option(
                "signed-in-text",
                "TEXT",
                "Text that the check page shows only when signed in",
            ),
            Flag::option("user", "NAME", "The user name on this site"),
            Flag::option("secret", "NAME", "The name of the secret that holds the password"),
            Flag::option("home", "URL", "The site's start page"),
            Flag::option("note", "TEXT", "A note on the profile"),
            Flag::option("label", "TEXT", "A short label for the profile"),
            Flag::option("identity", "NAME", "Whose profile this is. A profile holds one identity"),
            Flag::switch("window", "Always use a window for this site"),
            Flag::switch(
                "untracked",
                "Wait for the page to go quiet, instead of following what an action started",
            ),
            Flag::switch(
                "http-auth",
                "Answer Basic and Digest challenges with --user and --secret",
            ),
            Flag::switch("insecure", "Accept the site's bad certificate"),
            Flag::option("login-url", "URL", "Saved login: the sign-in page"),
            Flag::option("user-field", "SELECTOR", "Saved login: the user name's field"),
            Flag::option("password-field", "SELECTOR", "Saved login: the password's field"),
            Flag::option("submit", "SELECTOR", "Saved login: the button. Default: press Enter"),
            Flag::option("code-field", "SELECTOR", "Saved login: the one-time code's field"),
            Flag::option("code-secret", "NAME", "Saved login: the secret set with --totp"),
            Flag {
                doc: "The profile's browser: managed, cdp, extension or grid. Needs no --site",
                ..PROVIDER
            },
            CDP,
            GRID,
            Flag {
                doc: "Run the managed browser in this existing folder, or look there for --cdp auto",
                ..AUTO_FOLDER
            },
        ],
        example: "No1 --site Shop --check https://shop.example/orders --signed-out /login",
    },
    Command {
        name: "remove",
        summary: "Delete a site, or a stopped profile with its logins.",
        operands: &[required("profile")],
        flags: &[
            Flag { doc: "The profile", ..PROFILE },
            SITE,
            Flag::switch("yes", "Really delete it"),
        ],
        example: "No1 --site Shop --yes",
    },
    Command {
        name: "open",
        summary: "Start a profile's browser and check the login. With a URL, go there and show it.",
        operands: &[optional("profile"), optional("url")],
        flags: &[
            PROFILE,
            SITE,
            SESSION,
            ISOLATED,
            HEADED,
            PROVIDER,
            CDP,
            GRID,
            AUTO_FOLDER,
            FOCUS,
            Flag::switch(
                "plain",
                "With --headed: a window that nothing controls, for sites that refuse sign-in",
            ),
            Flag::switch(
                "view",
                "Print a link to the live view, where a person can sign in without a window",
            ),
            FOR_PERSON,
            Flag::switch("no-remote", "Do not run NOVI_BROWSER_SHARE_CMD"),
            Flag::option("project", "NAME", ""),
            Flag::switch("no-notify", ""),
        ],
        example: "No1 --site Shop --headed",
    },
    Command {
        name: "view",
        summary: "Print a one-time link to the live view, where a person can watch the session's tab \
             and take over.",
        operands: &[optional("profile")],
        flags: &[PROFILE, SITE, SESSION, FOR_PERSON],
        example: "No1 --note \"Please pass the captcha\"",
    },
    Command {
        name: "check",
        summary: "Check a login again. If it has expired, a saved login is tried once.",
        operands: &[optional("profile")],
        flags: &[PROFILE, SITE, SESSION],
        example: "No1 --site Shop",
    },
    Command {
        name: "login",
        summary: "Try a site's saved login once.",
        operands: &[optional("profile")],
        flags: &[PROFILE, SITE, SESSION],
        example: "No1 --site Shop",
    },
    Command {
        name: "exec",
        summary: "Run a Python script in the browser. help() lists its helpers.",
        operands: &[optional("profile")],
        flags: &[
            Flag::option("code", "CODE", "The script").short('c'),
            Flag::option(
                "file",
                "FILE",
                "The script's file. With neither, it is read from standard input",
            )
            .short('f'),
            Flag::switch(
                "python",
                "Run it in your own Python, with its packages and real Playwright",
            ),
            ARG,
            Flag::option("resume", "ID", "Go on from the step that waited for this approval"),
            Flag::switch(
                "confirmed",
                "With --resume: the person said yes in chat. Needs the policy's trust_confirmed",
            ),
            PROFILE,
            SITE,
            SESSION,
            ISOLATED,
            HEADED,
            TIMEOUT,
            PUT,
            PROVIDER,
            CDP,
            GRID,
            AUTO_FOLDER,
            FOCUS,
        ],
        example: "No1 -c \"goto('https://shop.example'); snap()\"",
    },
    Command {
        name: "recipe",
        summary: "Save this session's steps as a recipe, or list, show or remove recipes.",
        operands: &[required("save|list|show|remove"), optional("name")],
        flags: &[
            Flag::option("from", "STEP", "With save: the first step of `history` to keep"),
            Flag::option("to", "STEP", "With save: the last one"),
            Flag {
                doc: "With save: a value in the steps that becomes a parameter. Repeatable",
                ..ARG
            },
            Flag::option("about", "TEXT", "With save: what the recipe does, in a line"),
            Flag::option("file", "FILE", "With save: this script, in place of the steps")
                .short('f'),
            PROFILE,
            SESSION,
        ],
        example: "save add-page --from 3 --arg title=\"Week 52\" --about \"Add a draft page\"",
    },
    Command {
        name: "run",
        summary: "Run a recipe, by its name or path, once or for each row of a file. It stops at \
             the first step that does not hold.",
        operands: &[optional("profile"), required("recipe")],
        flags: &[
            ARG,
            Flag::option("from", "LINE", "Start at this line, in the page that the session is on"),
            Flag::option("each", "FILE", "CSV or JSON lines, whose columns are arguments"),
            Flag::option("jobs", "N", "With --each: how many rows run side by side"),
            Flag::option("out", "FILE", "With --each: write each row's outcome, as CSV or .jsonl"),
            Flag::option("encoding", "NAME", "With --each: the file's, if not UTF-8 or UTF-16"),
            Flag::option("round", "WORD", "With --each: do rows again that another round did"),
            PROFILE,
            SITE,
            SESSION,
            ISOLATED,
            HEADED,
            Flag { doc: "Stop the run, or each row, after this long. Default: 120", ..TIMEOUT },
            PUT,
            PROVIDER,
            CDP,
            AUTO_FOLDER,
            FOCUS,
        ],
        example: "add-page --each pages.csv --jobs 4",
    },
    Command {
        name: "cdp-url",
        summary: "Print an address on which Playwright or Puppeteer sees the session's tabs.",
        operands: &[optional("profile")],
        flags: &[PROFILE, SITE, SESSION, ISOLATED, HEADED, TIMEOUT, PROVIDER, CDP, GRID],
        example: "No1",
    },
    Command {
        name: "restart",
        summary: "Save, stop and start a profile's browser, with the current settings.",
        operands: &[required("profile")],
        flags: &[PROFILE, HEADED, PROVIDER, CDP, GRID, AUTO_FOLDER],
        example: "No1",
    },
    Command {
        name: "close",
        summary: "Save and stop a profile's browser. With nothing named, release the caller's session.",
        operands: &[optional("profile")],
        flags: &[
            PROFILE,
            Flag {
                doc: "Release this session only; a browser that nobody else uses stops",
                ..SESSION
            },
            Flag::switch("all", "Stop every browser"),
        ],
        example: "No1",
    },
    Command {
        name: "sessions",
        summary: "Show live sessions, their tabs and idle times.",
        operands: &[],
        flags: &[],
        example: "",
    },
    Command {
        name: "tabs",
        summary: "List the browser's tabs that no session owns.",
        operands: &[optional("profile")],
        flags: &[PROFILE, SESSION, PROVIDER, CDP, GRID, AUTO_FOLDER],
        example: "--provider extension",
    },
    Command {
        name: "adopt",
        summary: "Hand one of those tabs to the session. `close` gives it back, open.",
        operands: &[optional("profile"), required("id")],
        flags: &[
            PROFILE,
            SESSION,
            PROVIDER,
            CDP,
            GRID,
            AUTO_FOLDER,
            FOCUS,
            Flag::switch("yes", "Really hand it over"),
        ],
        example: "No1 3F9A61C2 --yes",
    },
    Command {
        name: "import",
        summary: "Make a new profile with the logins of a closed Chrome profile.",
        operands: &[optional("profile")],
        flags: &[
            Flag { doc: "The new profile", ..PROFILE },
            Flag::option("from", "DIR", "Chrome's user data folder"),
            Flag::option("profile-directory", "NAME", "The profile in it. Default: Default"),
            Flag::option("domain", "D", "Only this site's cookies, and no storage"),
            Flag::switch("list", "Show this machine's Chrome profiles"),
        ],
        example: "No1 --from ~/.config/google-chrome --domain shop.example",
    },
    Command {
        name: "extension",
        summary: "Write out the extension and its host, through which your everyday Chrome can be used.",
        operands: &[required("install")],
        flags: &[Flag { doc: "The browser's folder, if it is not the usual one", ..AUTO_FOLDER }],
        example: "install",
    },
    Command {
        name: "ledger",
        summary: "Show the latest state of each key in a profile's ledger.",
        operands: &[optional("profile")],
        flags: &[PROFILE],
        example: "No1",
    },
    Command {
        name: "resolve",
        summary: "Settle an open intent, after looking at the site.",
        operands: &[optional("profile")],
        flags: &[
            PROFILE,
            Flag::option("key", "K", "The ledger key"),
            Flag::option("state", "done|failed", "done blocks the key for good; failed frees it"),
            Flag::option("url", "U", "Where the result is"),
        ],
        example: "No1 --key efe56699ad251c85 --state done",
    },
    Command {
        name: "remember",
        summary: "Add a site note, which later sessions are shown once.",
        operands: &[optional("profile"), required("text")],
        flags: &[PROFILE, SITE, NOTE_URL],
        example: "No1 --site Shop \"Invoices are under Billing\"",
    },
    Command {
        name: "memory",
        summary: "Show notes, newest first.",
        operands: &[optional("profile")],
        flags: &[
            PROFILE,
            SITE,
            NOTE_URL,
            Flag::option("search", "Q", "Search notes and work logs, ignoring case"),
            Flag::option("kind", "K", "With --search: site for notes, episodic for work logs"),
            Flag::option("read", "KEY", "Show one whole note"),
        ],
        example: "--search invoice",
    },
    Command {
        name: "stats",
        summary: "Show runs, errors and memory use for each profile.",
        operands: &[],
        flags: &[Flag::option("days", "N", "How far back to look. Default: 7")],
        example: "--days 30",
    },
    Command {
        name: "cookies",
        summary: "Export or import a profile's cookies as Playwright storage state. Import also \
             takes cookies.txt, and JSON from Puppeteer, Selenium, CDP or a cookie extension.",
        operands: &[required("export|import"), required("profile"), required("file")],
        flags: &[
            PROFILE,
            Flag::option("domain", "D", "Only this domain's cookies, and its subdomains'"),
        ],
        example: "export No1 state.json --domain shop.example",
    },
    Command {
        name: "secret",
        summary: "Store, list or remove secrets. The value is read from a hidden prompt or standard \
             input.",
        operands: &[required("set|list|remove"), optional("name")],
        flags: &[
            Flag {
                repeats: true,
                ..Flag::option("origin", "O", "An origin where it may be typed. Repeatable")
            },
            Flag::switch("totp", "The value is a base32 key or otpauth:// link; its code is typed"),
        ],
        example: "set shop-password --origin https://shop.example",
    },
    Command {
        name: "agent",
        summary: "Hand a task to claude, which gets this profile's browser and no other tool. - reads \
             it from standard input.",
        operands: &[required("profile"), required("task")],
        flags: &[
            PROFILE,
            SITE,
            SESSION,
            Flag::option("model", "M", "The model. Default: NOVI_BROWSER_AGENT_MODEL, else sonnet"),
            Flag::option("resume", "ID", "Carry on an earlier conversation, from the same folder"),
            Flag { doc: "Stop after this long. Default: 570", ..TIMEOUT },
        ],
        example: "No1 --site Shop \"List this week's orders\"",
    },
    Command {
        name: "policy",
        summary: "Show or set what agents may do: in one profile, or with none named in all.",
        operands: &[optional("profile")],
        flags: &[
            PROFILE,
            Flag::option("preset", "default|strict", "Write this preset to the policy.json"),
        ],
        example: "No1 --preset strict",
    },
    Command {
        name: "approve",
        summary: "For a person: allow one waiting action, once. With no id, list what waits.",
        operands: &[optional("id")],
        flags: &[],
        example: "a3f09c2e1",
    },
    Command {
        name: "deny",
        summary: "For a person: refuse one waiting action.",
        operands: &[required("id")],
        flags: &[],
        example: "a3f09c2e1",
    },
    Command {
        name: "audit",
        summary: "Summarise the audit log, which has a line for each call.",
        operands: &[],
        flags: &[Flag::option("days", "N", "How far back to look. Default: 7")],
        example: "--days 30",
    },
    Command {
        name: "setup",
        summary: "Install the guide for agents, and a browser if there is none.",
        operands: &[],
        flags: &[
            Flag::option("browser", "chrome|chromium|edge", "The browser that new profiles get"),
            Flag::switch("no-browser", "Download no browser"),
            Flag::switch(
                "download",
                "Download the current Chrome for Testing even if there is a browser",
            ),
        ],
        example: "--browser chrome",
    },
    Command {
        name: "doctor",
        summary: "Check this machine and the data home, and name the next step for whatever is wrong.",
        operands: &[],
        flags: &[
            Flag::switch("live", "Also start a browser, and connect to each profile's provider"),
            Flag::switch("repair", "Fix permissions, stale locks and guides"),
        ],
        example: "--live",
    },
    Command {
        name: "install",
        summary: "Add the MCP server to a client's configuration. generic prints the entry.",
        operands: &[required("claude|codex|cursor|gemini|opencode|vscode|generic")],
        flags: &[
            Flag::switch("dry-run", "Show the entry and change nothing"),
            Flag::switch("approve-tools", "Have Codex run the tools without asking"),
            Flag::switch("stateless", "Have Codex use the protocol version 2026-07-28"),
        ],
        example: "claude",
    },
    Command {
        name: "update",
        summary: "Install the latest release now.",
        operands: &[],
        flags: &[],
        example: "",
    },
    Command {
        name: "completions",
        summary: "Print a shell's completion script.",
        operands: &[required("bash|zsh|fish|powershell")],
        flags: &[],
        example: "bash",
    },
    Command {
        name: "mcp",
        summary: "Serve the Model Context Protocol, on standard input and output or over HTTP.",
        operands: &[],
        flags: &[
            PROFILE,
            SESSION,
            Flag::switch("locked", "Hold every tool to that profile and session"),
            Flag::switch(
                "allow-python",
                "Let exec run this machine's Python, with your privileges",
            ),
            Flag {
                bare: Some("8817"),
                ..Flag::option("http", "[HOST:]PORT", "Listen there. Alone: 127.0.0.1:8817")
            },
        ],
        example: "--profile No1 --locked",
    },
];
