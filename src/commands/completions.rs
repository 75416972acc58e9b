//! Completion scripts, written from the table.

use super::help::first_sentence;
use super::{Flag, Syntax};

/// `None` for a shell that we have no script for.
pub fn completions(shell: &str) -> Option<String> {
    let commands: Vec<Syntax> = Syntax::all().collect();
    match shell.to_lowercase().as_str() {
        "bash" => Some(bash(&commands)),
        "zsh" => Some(zsh(&commands)),
        "fish" => Some(fish(&commands)),
        "powershell" | "pwsh" => Some(powershell(&commands)),
        _ => None,
    }
}

/// The words of a label such as `done|failed`.
fn choices(label: &str) -> Vec<&str> {
    if label.contains('|') { label.split('|').collect() } else { Vec::new() }
}

impl Syntax {
    fn choices(&self) -> Vec<&str> {
        self.operands.first().map_or(Vec::new(), |operand| choices(operand.name))
    }

    fn words(&self) -> Vec<String> {
        self.choices()
            .into_iter()
            .map(String::from)
            .chain(self.listed_flags().map(Flag::long))
            .collect()
    }
}

fn lines(commands: &[Syntax], line: impl Fn(&Syntax) -> String) -> String {
    commands.iter().map(|command| line(command) + "\n").collect()
}

fn bash(commands: &[Syntax]) -> String {
    let names: Vec<_> = commands.iter().map(|command| command.name).collect();
    let cases = lines(commands, |command| {
        let values = command.listed_flags().filter_map(|flag| {
            let words = Some(choices(flag.value?)).filter(|words| !words.is_empty())?.join(" ");
            Some(format!(" [[ $3 == {} ]] && words='{words}';", flag.long()))
        });
        let (name, words) = (command.name, command.words().join(" "));
        format!("            {name}) words='{words}';{} break ;;", values.collect::<String>())
    });
    format!(
        r#"_novi_browser() {{
    local word words='{}'
    for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
        case $word in
{cases}        esac
    done
    COMPREPLY=($(compgen -W "$words" -- "$2"))
}}
complete -o default -F _novi_browser novi-browser
"#,
        names.join(" ")
    )
}

fn zsh(commands: &[Syntax]) -> String {
    let quoted = |text: String| format!("'{}'", text.replace('\'', r"'\''"));
    let plain = |text: &str| {
        text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace(':', r"\:")
    };
    let offer = |words: Vec<&str>| {
        if words.is_empty() { "_files".into() } else { format!("({})", words.join(" ")) }
    };
    let names = lines(commands, |it| {
        format!("    {}", quoted(format!("{}:{}", it.name, first_sentence(it.summary))))
    });
    let cases = lines(commands, |command| {
        let flags = command.listed_flags().map(|flag| {
            let value =
                flag.value.map(|value| format!(":{}:{}", plain(value), offer(choices(value))));
            let repeats = if flag.repeats { "*" } else { "" };
            quoted(format!(
                "{repeats}{}[{}]{}",
                flag.long(),
                plain(flag.doc),
                value.unwrap_or_default()
            ))
        });
        let (flags, first) = (flags.collect::<Vec<_>>().join(" "), offer(command.choices()));
        format!("    {}) _arguments {flags} '1: :{first}' '*: :_files' ;;", command.name)
    });
    format!(
        r#"#compdef novi-browser
_novi-browser() {{
  local -a names=(
{names}  )
  if (( CURRENT == 2 )); then
    _describe command names
    return
  fi
  shift words
  (( CURRENT-- ))
  case $words[1] in
{cases}  esac
}}
if [[ $funcstack[1] == _novi-browser ]]; then _novi-browser "$@"; else compdef _novi-browser novi-browser; fi
"#
    )
}

fn fish(commands: &[Syntax]) -> String {
    let quoted = |text: &str| format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"));
    lines(commands, |command| {
        let (name, about) = (command.name, quoted(first_sentence(command.summary)));
        let mut lines = vec![format!(
            "complete -c novi-browser -n __fish_use_subcommand -f -a {name} -d {about}"
        )];
        let within = format!("complete -c novi-browser -n '__fish_seen_subcommand_from {name}'");
        if let words @ [_, ..] = &command.choices()[..] {
            lines.push(format!("{within} -f -a '{}'", words.join(" ")));
        }
        lines.extend(command.listed_flags().map(|flag| {
            let short = flag.short.map(|short| format!(" -s {short}")).unwrap_or_default();
            let value = match flag.value.map(choices) {
                Some(words) if words.is_empty() => " -r".into(),
                Some(words) => format!(" -x -a '{}'", words.join(" ")),
                None => String::new(),
            };
            format!("{within} -l {}{short}{value} -d {}", &flag.long()[2..], quoted(flag.doc))
        }));
        lines.join("\n")
    })
}

fn powershell(commands: &[Syntax]) -> String {
    let table = lines(commands, |command| {
        format!("        '{}' = @('{}')", command.name, command.words().join("', '"))
    });
    format!(
        r#"Register-ArgumentCompleter -Native -CommandName novi-browser -ScriptBlock {{
    param($typed, $line, $cursor)
    $commands = [ordered]@{{
{table}    }}
    $before = $line.CommandElements | Select-Object -Skip 1 | Where-Object {{ $_.Extent.EndOffset -lt $cursor }}
    $command = $before | ForEach-Object {{ "$_" }} | Where-Object {{ $commands.Contains($_) }} | Select-Object -First 1
    $words = if ($command) {{ $commands[$command] }} else {{ $commands.PSBase.Keys }}
    $words | Where-Object {{ $_.StartsWith($typed) }} | ForEach-Object {{
        [System.Management.Automation.CompletionResult]::new($_, $_, 'ParameterValue', $_)
    }}
}}
"#
    )
}
