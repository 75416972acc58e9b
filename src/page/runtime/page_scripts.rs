//! The scripts of `js/main/`, which run in the page's own world.

const NATIVES: &str = include_str!("../js/main/natives.js");
const EVALUATOR: &str = include_str!("../js/main/evaluate.js");
const ERRORS: &str = include_str!("../js/main/errors.js");
const TRACKER: &str = concat!(
    include_str!("../js/main/tracker.js"),
    include_str!("../js/main/channels.js"),
    include_str!("../js/main/calls.js"),
    "const tracker = installTracker(channel, natives);\n",
    "followCalls(tracker, natives, followChannels(tracker, natives));\n",
    include_str!("../js/main/file-pickers.js"),
    "answerFilePickers(channel, natives);\n",
    include_str!("../js/main/passkeys.js"),
    "followPasskeys(channel, natives);\n",
    include_str!("../js/main/outside-calls.js"),
    "followOutsideCalls(channel, natives);",
);

/// What runs before the page's scripts. The evaluator is kept in a constant that is no property of
/// the window, and whose name the page cannot guess.
pub fn early_source(channel: &str, untracked: bool) -> String {
    let tracker = if untracked { "" } else { TRACKER };
    format!(
        "const _{channel} = ((channel) => {{
            {NATIVES}{EVALUATOR}{ERRORS}
            const natives = takeNatives();
            reportErrors(channel, natives);
            {tracker}
            return makeEvaluator(natives);
        }})({channel:?});"
    )
}

/// A function that runs an agent's JavaScript. A document that is older than our set-up gets an
/// evaluator made from its built-ins as they are now.
pub fn evaluator_source(channel: &str) -> String {
    format!(
        "function () {{
            {NATIVES}{EVALUATOR}
            const isReady = typeof _{channel} === 'function';
            return (isReady ? _{channel} : makeEvaluator(takeNatives()))(arguments);
        }}"
    )
}
