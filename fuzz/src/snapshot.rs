//! Rendering a page's tree, cutting it to a budget, and the diff between two trees.
//!
//! An input is items with a `\xFF` between them. Each is four bytes of shape, then texts with a `|`
//! between them.

use novi_browser::snapshot::{
    Change, Item, Line, Mark, Piece, Prose, Ref, Refs, Style, Tree, TreeBuilder, compare, fitting,
    print_changes, prose, render, wrap_width,
};

/// The last is whatever the page says.
const ROLES: [&str; 16] = [
    "",
    "paragraph",
    "list",
    "listitem",
    "table",
    "row",
    "cell",
    "heading",
    "link",
    "button",
    "textbox",
    "img",
    "dialog",
    "alert",
    "iframe",
    "?",
];

pub fn check(bytes: &[u8]) {
    let Some((&[look, edit], rest)) = bytes.split_first_chunk() else { return };
    let limit = usize::from(look >> 2) * 20;
    let style = Style { wrap: wrap_width(limit), interactive: look & 1 != 0, urls: look & 2 != 0 };
    let mut items: Vec<Item> =
        (1..).zip(rest.split(|byte| *byte == 0xFF)).filter_map(item).collect();
    let mut refs = Refs::after(1 << 40);
    let old = view(&items, style, &mut refs);

    let shown = &old[..fitting(&old, limit)];
    assert_eq!(shown.is_empty(), old.is_empty(), "reading on makes no progress");
    assert!(
        shown.iter().map(Line::width).sum::<usize>() <= limit
            || shown.last().unwrap().key == shown[0].key
    );

    let moved = usize::from(edit >> 2) % items.len().max(1);
    match edit & 3 {
        0 => items.truncate(moved),
        1 => items.rotate_left(moved),
        2 => items.retain(|item| item.id as usize != moved),
        _ => items.iter_mut().skip(moved).step_by(3).for_each(|item| item.states.checked ^= true),
    }
    let new = view(&items, style, &mut refs);
    diff_is_exact(&old, &new);
    for line in print_changes(&old, &new, None, &mut refs) {
        let marks = ["+ ", "- ", "~ ", "  ", "(Drawn again, with new refs: "];
        assert!(marks.iter().any(|mark| line.starts_with(mark)), "{line:?}");
        is_honest(&line, &refs);
    }
}

fn item((id, bytes): (u32, &[u8])) -> Option<Item> {
    let (&[depth, kind, flags, more], texts) = bytes.split_first_chunk()?;
    let texts = String::from_utf8_lossy(texts);
    let mut texts = texts.split('|').map(String::from);
    let on = |bit: u8| u16::from_le_bytes([flags, more]) >> bit & 1 != 0;
    let mut item = Item { id, depth: usize::from(depth % 8), ..Item::default() };
    [item.inline, item.clickable, item.focused, item.pre, item.soft, item.ask, item.resumed] =
        [0, 1, 2, 3, 4, 5, 7].map(on);
    match ROLES.get(usize::from(kind % 24)) {
        Some(role) => {
            item.role = if *role == "?" { texts.next()? } else { (*role).into() };
            (item.name, item.states.level) = (texts.next().unwrap_or_default(), more >> 4);
            let mut given = || texts.next().filter(|text| !text.is_empty());
            [item.value, item.url, item.hint, item.context, item.options] =
                [(); 5].map(|()| given());
            item.notes = texts.collect();
        }
        None if on(8) => item.id = 0,
        None => {
            item.text = Some(texts.collect::<Vec<_>>().join("|"));
            item.mark =
                [Mark::None, Mark::None, Mark::Struck, Mark::Raised][usize::from(more >> 1 & 3)];
        }
    }
    Some(item)
}

fn tree(items: &[Item]) -> Tree {
    let mut builder = TreeBuilder::default();
    items.iter().for_each(|item| builder.push(1, 0, item.clone()));
    builder.finish()
}

fn view(items: &[Item], style: Style, refs: &mut Refs) -> Vec<Line> {
    let tree = tree(items);
    let _ = [Prose::Plain, Prose::Markdown].map(|kind| prose(&tree, kind));
    let lines = render(&tree, None, style);
    let printed = Line::print_all(&lines, refs);
    assert_eq!(printed.lines().count(), lines.len(), "{printed}");
    printed.lines().for_each(|line| is_honest(line, refs));

    let named = |piece: &Piece| if let Piece::Ref(key) = piece { Some(key.node) } else { None };
    let named: Vec<_> = lines.iter().flat_map(|line| &line.pieces).filter_map(named).collect();
    assert_eq!(printed.matches("[ref=").count(), named.len(), "{printed}");
    for control in items.iter().filter(|item| item.is_control()) {
        assert_eq!(
            named.iter().filter(|node| **node == control.id).count(),
            1,
            "{control:?} in\n{printed}"
        );
    }
    lines
}

/// It is one line on any terminal, and every ref in it was given out.
fn is_honest(line: &str, refs: &Refs) {
    assert!(
        !line.contains(|c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}')),
        "{line:?}"
    );
    for after in line.split("[ref=").skip(1) {
        let name = after.split_once(']').and_then(|(name, _)| Ref::parse(name));
        assert!(name.is_some_and(|name| refs.key(name).is_some()), "{line:?}");
    }
}

/// The steps use up both sides in order, and call only equal lines the same.
fn diff_is_exact(old: &[Line], new: &[Line]) {
    let text = |line: &Line| {
        let counts = |piece: &&Piece| !matches!(piece, Piece::Focused(_) | Piece::Context(_));
        let pieces: Vec<_> = line.pieces.iter().filter(counts).cloned().collect();
        (
            line.depth,
            Piece::print(&pieces, &mut Refs::after(0)),
            line.keys().skip(1).collect::<Vec<_>>(),
        )
    };
    let (mut olds, mut news) = (Vec::new(), Vec::new());
    for change in compare(old, new) {
        match change {
            Change::Same { old: was, new: now } | Change::Altered { old: was, new: now } => {
                assert!(
                    matches!(change, Change::Altered { .. }) || text(&old[was]) == text(&new[now])
                );
                olds.push(was);
                news.push(now);
            }
            Change::Redrawn { old: was, new: now } => {
                olds.push(was);
                news.push(now);
            }
            Change::Removed { old } => olds.push(old),
            Change::Added { new } => news.push(new),
        }
    }
    assert!(olds.into_iter().eq(0..old.len()) && news.into_iter().eq(0..new.len()));
}
