//! The completion scripts, in the shells themselves.

use super::write;
use crate::harness::{Sandbox, Started};

/// Each line has just one way to go on.
const LINES: [(&str, &str); 5] = [
    ("doct", "doctor"),
    ("doctor --rep", "--repair"),
    ("install cur", "cursor"),
    ("setup --browser ed", "edge"),
    ("click e3 --isol", "--isolated"),
];

/// Types `$1` and a tab at a real prompt, where the command is a function that prints its last
/// word.
const AT_A_PROMPT: &str = r#"
zmodload zsh/zpty
zpty shell $2
zpty -w shell "$3; source ./script; function novi-browser { echo \"<\${@: -1}>\"; }; echo rea''dy"
zpty -r shell seen '*ready*'
for line in ${(f)1}; do
  zpty -w shell "novi-browser $line"$'\t'
  zpty -r shell seen '*<[a-z-]*>*'
  print -r -- ${${seen##*<}%%>*}
done
zpty -d shell
"#;

#[test]
fn a_tab_completes_in_bash_zsh_and_fish() {
    let sandbox = Sandbox::new().with("TERM", "dumb");
    let typed = LINES.map(|(typed, _)| typed).join("\n");
    let expected = LINES.map(|(_, word)| format!("{word}\n")).concat();
    for (shell, start, prepare) in
        [("bash", "bash --norc -i", ":"), ("zsh", "zsh -f -i", "autoload compinit; compinit -uD")]
    {
        write(&sandbox.path("script"), sandbox.ok(&["completions", shell]));
        let mut driver = sandbox.program("timeout");
        driver.args(["90", "zsh", "-fc", AT_A_PROMPT, "-", &typed, start, prepare]);
        assert_eq!(Started::new(&mut driver).finish().ok(), expected, "{shell}");
    }
    write(&sandbox.path("script"), sandbox.ok(&["completions", "fish"]));
    let ask = "source script; for line in $argv; complete -C \"novi-browser $line\" | cut -f1; end";
    let mut fish = sandbox.program("fish");
    fish.args(["--no-config", "-c", ask]).args(LINES.map(|(typed, _)| typed));
    assert_eq!(Started::new(&mut fish).finish().ok(), expected);
    sandbox.run(&["completions", "csh"]).fails(2, "bash, zsh, fish or powershell");
}
