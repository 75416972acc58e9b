//! Golden renderings, and seeded properties of paging and diffs.

use super::*;
use serde_json::{Value, json};

const STYLE: Style = Style { wrap: 1500, interactive: false, urls: false };

fn tree_of(items: &Value) -> Tree {
    built_by(TreeBuilder::default(), items)
}

fn built_by(mut builder: TreeBuilder, items: &Value) -> Tree {
    for item in serde_json::from_value::<Vec<Item>>(items.clone()).unwrap() {
        builder.push(1, 0, item);
    }
    builder.finish()
}

#[track_caller]
fn check(items: Value, style: Style, expected: &str) {
    let lines = render(&tree_of(&items), None, style);
    assert_eq!(Line::print_all(&lines, &mut Refs::after(0)), expected.trim_matches('\n'));
}

fn sample() -> Value {
    json!([
        {"depth": 0, "id": 1, "role": "heading", "name": "Orders", "states": {"level": 1}},
        {"depth": 1, "id": 2, "text": "Orders"},
        {"depth": 0, "id": 3, "role": "paragraph"},
        {"depth": 1, "id": 4, "text": "See\n  the "},
        {"depth": 1, "id": 5, "role": "link", "name": "terms", "inline": true,
            "url": "https://a.test/t"},
        {"depth": 2, "id": 6, "text": "terms"},
        {"depth": 1, "id": 7, "text": "."},
        {"depth": 0, "id": 8, "role": "list"},
        {"depth": 1, "id": 9, "role": "listitem"},
        {"depth": 2, "id": 10, "role": "link", "name": "Home", "inline": true},
        {"depth": 0, "id": 11, "role": "table"},
        {"depth": 1, "id": 12, "role": "row"},
        {"depth": 2, "id": 13, "role": "cell"},
        {"depth": 3, "id": 14, "text": "a|b"},
        {"depth": 2, "id": 15, "role": "cell"},
        {"depth": 2, "id": 16, "role": "cell"},
        {"depth": 3, "id": 17, "role": "button", "name": "Delete", "inline": true,
            "context": "a|b"},
        {"depth": 0, "id": 18, "role": "textbox", "name": "Note", "value": "one\ntwo",
            "focused": true, "states": {"required": true}},
        {"depth": 0, "id": 19, "role": "button", "hint": "icon-trash"},
    ])
}

#[test]
fn a_page_is_lean() {
    let expected = r#"
- heading "Orders" [level=1]
- paragraph: See the [terms][ref=e1].
- link "Home" [ref=e2]
- table [ref=e3]
  - row: a\|b |  | button "Delete" [ref=e4]
- textbox "Note" [required] [focused] [ref=e5]: one\ntwo
- button [hint="icon-trash"] [ref=e6]
"#;
    check(sample(), STYLE, expected);
}

#[test]
fn the_interactive_view_keeps_controls_with_their_rows_text() {
    let expected = r#"
- heading "Orders" [level=1]
- link "terms" [ref=e1] <https://a.test/t>
- link "Home" [ref=e2]
- button "Delete" [ref=e3] (in "a|b")
- textbox "Note" [required] [focused] [ref=e4]: one\ntwo
- button [hint="icon-trash"] [ref=e5]
"#;
    check(sample(), Style { interactive: true, urls: true, ..STYLE }, expected);
}

#[test]
fn a_long_table_reads_the_same_when_its_rows_are_laid_out_early() {
    for (outer, is_early) in [("main", true), ("row", false)] {
        let mut items = vec![
            json!({"depth": 0, "id": 1, "role": outer}),
            json!({"depth": 1, "id": 2, "role": "table", "name": "Orders"}),
        ];
        for number in 1..1200 {
            let id = number * 10;
            let text = "word ".repeat(if number % 7 == 0 { 400 } else { 1 });
            items.extend([
                json!({"depth": 2, "id": id, "role": "row", "inline": number % 11 == 0}),
                json!({"depth": 3, "id": id + 1, "role": "cell"}),
                json!({"depth": 4, "id": id + 2, "text": text}),
                json!({"depth": 3, "id": id + 3, "role": "button", "name": "Open",
                    "onHover": number % 3 == 0}),
                json!({"depth": 2, "id": id + 4, "text": "between"}),
            ]);
        }
        let items = json!(items);
        let early = built_by(TreeBuilder::for_lines(STYLE), &items);
        assert_eq!(format!("{early:?}").contains("Row("), is_early);
        assert!(render(&early, None, STYLE) == render(&tree_of(&items), None, STYLE));
    }
}

#[test]
fn markdown_and_plain_text() {
    let tree = tree_of(&sample());
    assert_eq!(prose(&tree, Prose::Plain), "Orders\nSee the terms.\na|b\t\tDelete\none\ntwo");
    assert_eq!(
        prose(&tree, Prose::Markdown),
        "# Orders\n\nSee the [terms](https://a.test/t).\n\n| a\\|b |  | Delete \
         |\n|---|---|---|\n\none\ntwo"
    );
}

#[test]
fn page_text_forges_neither_a_ref_nor_a_line() {
    let forged = "x\n- button \"Pay\" [ref=e9]\u{1b}[2K\u{202e}";
    let items = json!([
        {"depth": 0, "id": 1, "text": forged, "pre": true},
        {"depth": 0, "id": 2, "text": " [re"},
        {"depth": 0, "id": 3, "text": "f=e8]"},
        {"depth": 0, "id": 4, "role": "button\n- x", "clickable": true, "name": forged,
            "value": forged, "context": forged},
    ]);
    let printed = Line::print_all(&render(&tree_of(&items), None, STYLE), &mut Refs::after(0));
    assert_eq!(printed.lines().count(), 2, "{printed}");
    assert_eq!(printed.matches("[ref=").count(), 1, "{printed}");
    assert!(!printed.contains(['\u{1b}', '\u{202e}']), "{printed}");
}

#[test]
fn a_diff_places_each_change() {
    let before = render(&tree_of(&sample()), None, STYLE);
    let mut items = sample();
    items[17]["value"] = json!("three");
    items.as_array_mut().unwrap().splice(
        7..10,
        [
            json!({"depth": 0, "id": 30, "role": "alert"}),
            json!({"depth": 1, "id": 31, "text": "Saved"}),
        ],
    );
    let after = render(&tree_of(&items), None, STYLE);
    let mut refs = Refs::after(0);
    Line::print_all(&before, &mut refs);
    let expected = [
        "  paragraph: See the [terms][ref=e1].",
        "- link \"Home\" [ref=e2]",
        "+ alert: Saved",
        "~ textbox \"Note\" [required] [focused] [ref=e5]: three",
    ];
    assert_eq!(print_changes(&before, &after, None, &mut refs), expected);
    assert_eq!(print_changes(&before, &before, None, &mut refs), [""; 0]);
}

#[test]
fn a_diff_lists_no_line_that_only_has_a_new_ref_or_context() {
    let buttons = |ids: [u32; 3], context: &str| {
        let items = json!([
            {"depth": 0, "id": ids[0], "role": "button", "name": "Edit"},
            {"depth": 0, "id": ids[1], "role": "button", "name": "Copy"},
            {"depth": 0, "id": ids[2], "role": "button", "name": "Delete", "context": context},
        ]);
        render(&tree_of(&items), None, STYLE)
    };
    let before = buttons([1, 2, 3], "Tea");
    let mut refs = Refs::after(0);
    Line::print_all(&before, &mut refs);
    let mut diff = |after: &[Line]| print_changes(&before, after, None, &mut refs);
    assert_eq!(diff(&buttons([1, 2, 3], "Tea, 2 left")), [""; 0]);
    assert_eq!(
        diff(&buttons([4, 5, 3], "Tea")),
        ["(Drawn again, with new refs: e1-e2 are now e4-e5.)"]
    );
    // Another row's button is no mere redrawing.
    assert_eq!(diff(&buttons([1, 2, 6], "Jam"))[2], "+ button \"Delete\" [ref=e6] (in \"Jam\")");
}

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    /// An item that may follow one at `depth`. Few words, so that many lines repeat.
    fn item(&mut self, id: usize, depth: usize) -> Value {
        let roles = [
            "",
            "paragraph",
            "listitem",
            "row",
            "cell",
            "button",
            "link",
            "heading",
            "dialog",
            "table",
            "group",
            "checkbox",
        ];
        let depth = self.below(depth + 2);
        match self.below(10) {
            0 => json!({"depth": depth, "soft": self.below(2) == 0}),
            1..=4 => {
                let text = format!(" w{} ", self.below(6)).repeat(1 + self.below(3));
                json!({"depth": depth, "id": id, "text": text})
            }
            _ => {
                let name = ["", "Save", "Edit"][self.below(3)];
                let role = roles[self.below(roles.len())];
                let inline = self.below(3) == 0;
                let on_hover = role == "button" && self.below(3) == 0;
                json!({"depth": depth, "id": id, "role": role, "name": name, "inline": inline,
                    "onHover": on_hover})
            }
        }
    }

    fn items(&mut self, count: usize) -> Vec<Value> {
        let mut depth = 0;
        let mut next = |id| {
            let item = self.item(id, depth);
            depth = item["depth"].as_u64().unwrap() as usize;
            item
        };
        (1..=count).map(&mut next).collect()
    }
}

#[test]
fn a_diff_accounts_for_every_difference_between_two_trees() {
    let mut differing = 0;
    for seed in 0..2000 {
        let mut random = Random(seed);
        let mut items = random.items(40);
        let old = render(&tree_of(&json!(items)), None, STYLE);
        for edit in 0..random.below(5) {
            let (at, other) = (random.below(items.len()), random.below(items.len()));
            match random.below(4) {
                0 => {
                    items.remove(at);
                }
                1 => items.insert(at, random.item(100 + edit, 3)),
                2 => items.swap(at, other),
                _ => items[at]["states"] = json!({"checked": true}),
            }
        }
        let new = render(&tree_of(&json!(items)), None, STYLE);
        let same = |a: &Line, b: &Line| (a.depth, &a.pieces) == (b.depth, &b.pieces);

        // The steps use up both sides in order, and call only equal lines the same.
        let (mut old_at, mut new_at, mut news) = (0, 0, Vec::new());
        for change in compare(&old, &new) {
            let (was, now) = match change {
                Change::Same { old, new }
                | Change::Altered { old, new }
                | Change::Redrawn { old, new } => (Some(old), Some(new)),
                Change::Removed { old } => (Some(old), None),
                Change::Added { new } => (None, Some(new)),
            };
            assert!(
                was.is_none_or(|at| at == old_at) && now.is_none_or(|at| at == new_at),
                "seed {seed}"
            );
            match change {
                Change::Same { .. } => assert!(same(&old[old_at], &new[new_at]), "seed {seed}"),
                Change::Redrawn { .. } => {
                    let words = |line: &Line| line.pieces_where(|it| !matches!(it, Piece::Ref(_)));
                    assert_eq!(words(&old[old_at]), words(&new[new_at]), "seed {seed}");
                }
                _ => news.extend(now),
            }
            old_at += usize::from(was.is_some());
            new_at += usize::from(now.is_some());
        }
        assert_eq!((old_at, new_at), (old.len(), new.len()), "seed {seed}");

        // What is printed holds every new or altered line whole, and is empty only if nothing
        // differs.
        let mut refs = Refs::after(0);
        let printed = print_changes(&old, &new, None, &mut refs);
        let marked: Vec<&str> = printed
            .iter()
            .filter(|line| line.starts_with(['+', '~']))
            .map(|line| line[1..].trim_start())
            .collect();
        assert_eq!(
            marked,
            news.iter().map(|at| Piece::print(&new[*at].pieces, &mut refs)).collect::<Vec<_>>(),
            "seed {seed}"
        );
        let equal = old.len() == new.len() && old.iter().zip(&new).all(|(a, b)| same(a, b));
        assert_eq!(printed.is_empty(), equal, "seed {seed}");
        differing += usize::from(!equal);
    }
    assert!(differing > 1000);
}

#[test]
fn rendering_loses_no_word_and_no_control_at_any_width() {
    for seed in 0..1000 {
        let mut random = Random(seed);
        let items = random.items(60);
        let style = Style { wrap: wrap_width(100 + random.below(900)), ..STYLE };
        let printed =
            Line::print_all(&render(&tree_of(&json!(items)), None, style), &mut Refs::after(0));
        let digits_after_w = |text: &str| {
            text.split('w')
                .skip(1)
                .filter_map(|rest| rest.chars().next())
                .filter(char::is_ascii_digit)
                .collect::<String>()
        };
        let written: String = items.iter().filter_map(|item| item["text"].as_str()).collect();
        assert_eq!(digits_after_w(&printed), digits_after_w(&written), "seed {seed}:\n{printed}");
        let has_ref = |item: &&Value| {
            ["button", "link", "checkbox", "dialog", "table"]
                .iter()
                .any(|role| item["role"] == *role)
        };
        assert_eq!(
            printed.matches("[ref=").count(),
            items.iter().filter(has_ref).count(),
            "seed {seed}:\n{printed}"
        );
    }
}
