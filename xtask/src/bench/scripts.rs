//! Times loops of a million steps in a release build and in the machine's CPython.

use super::client::Rig;
use super::tool::Tool;
use crate::run::command;
use novi_browser::bail;
use novi_browser::base::Result;
use std::process::Command;

const RUNS: usize = 5;
const MOST_TIMES_SLOWER: f64 = 3.0;

/// Each leaves its answer in `result`.
const LOOPS: [(&str, &str); 5] = [
    ("Arithmetic", "result = 0\nfor i in range(1000000): result += i * i % 7"),
    (
        "`while` in a function",
        "def count():\n  i = 0\n  while i < 1000000: i += 1\n  return i\nresult = count()",
    ),
    (
        "Function calls",
        "def add(a, b): return a + b\nresult = 0\nfor i in range(1000000): result = add(result, i)",
    ),
    (
        "Dict updates",
        "d = {}\nfor i in range(1000000): d[i % 1000] = d.get(i % 1000, 0) + 1\nresult = d[7]",
    ),
    (
        "Building and indexing a non-ASCII string",
        "def work():\n  s = ''\n  for i in range(500000): s += '가a'\n  \
         n = 0\n  for i in range(500000): n += s[i] == 'a'\n  return n\nresult = work()",
    ),
];

pub fn measure(rig: &Rig) -> Result<String> {
    let client = rig.start(Tool::Novi)?;
    let mut table =
        "| Loop | novi-browser (ms) | CPython (ms) | Ratio |\n|---|---|---|---|".to_owned();
    let mut slowest: f64 = 0.0;
    for (name, code) in LOOPS {
        let timed = format!(
            "import time\nstart = time.perf_counter()\n{code}\nprint(result, (time.perf_counter() \
             - start) * 1000)"
        );
        let (our_answer, ours) = median(client.program(&rig.ours).args(["exec", "-c", &timed]))?;
        let (their_answer, theirs) = median(command("python3").args(["-c", &timed]))?;
        if our_answer != their_answer {
            bail!(Failed, "{name}: we got {our_answer} and CPython {their_answer}.");
        }
        table += &format!("\n| {name} | {ours:.0} | {theirs:.0} | {:.1} |", ours / theirs);
        slowest = slowest.max(ours / theirs);
    }
    if slowest > MOST_TIMES_SLOWER {
        bail!(
            Failed,
            "{table}\nA loop takes {slowest:.1} times CPython's time; the target is \
             {MOST_TIMES_SLOWER}."
        );
    }
    Ok(table)
}

/// The answer, and the median of the times that the script itself measured.
fn median(program: &mut Command) -> Result<(String, f64)> {
    let mut runs = Vec::new();
    for _ in 0..RUNS {
        let printed = program.output().map(|output| {
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
        });
        let printed = printed.unwrap_or_else(|cause| cause.to_string());
        let read = |line: &str| {
            line.split_once(' ')
                .and_then(|(answer, ms)| Some((answer.to_owned(), ms.parse::<f64>().ok()?)))
        };
        let Some(run) = printed.lines().find_map(read) else {
            bail!(Failed, "{} printed: {printed}", program.get_program().display())
        };
        runs.push(run);
    }
    runs.sort_by(|a, b| a.1.total_cmp(&b.1));
    Ok(runs.swap_remove(RUNS / 2))
}
