//! The small languages inside the scripts' library, which pages' text reaches: JSON, CSV, patterns,
//! formats, dates, URLs.
//!
//! An input is a letter that picks a program, then the texts `a` and `b` with a `|` between them.

use crate::script::with_session;
use novi_browser::script::Failure;
use std::time::Duration;

/// These may raise anything but an `AssertionError`.
const PROGRAMS: [&str; 14] = [
    "v = json.dumps(json.loads(a)); assert json.dumps(json.loads(v)) == v",
    "assert json.loads(json.dumps([a, {b: 1}], indent=1)) == [a, {b: 1}] == \
     json.loads(json.dumps([a, {b: 1}], ensure_ascii=False))",
    "list(csv.reader(a.splitlines(True), delimiter=b[:1] or ',')); \
     list(csv.DictReader(a.splitlines()))",
    "assert re.fullmatch(re.escape(a), a); assert re.sub(re.escape(a + 'x'), '', a + 'x') == ''",
    "m = re.search(a, b); assert not m or b[m.start():m.end()] == m.group(); re.split(a, b); \
     re.findall(a, b)",
    "re.sub('(?P<n>.)(x)?', a, b)",
    "format([12345, -0.5, 1e22, 'text'][len(b) % 4], a)",
    "a.format(1, 2.5, b, k=[b], d={'x': 1})",
    "a % [(1,), (2.5, b), {'k': b}, -7][len(b) % 4]",
    "datetime.strptime(a, b).strftime(b)",
    "d = datetime.fromisoformat(a); assert datetime.fromisoformat(d.isoformat()) == d; \
     d.timestamp(); d.strftime(b)",
    "u = urllib.parse; assert u.unquote(u.quote(a)) == a and u.parse_qsl(u.urlencode([('k', 'v' + a)])) == [('k', 'v' + a)]
u.unquote(a); u.parse_qs(a); u.urljoin(a, b); p = u.urlparse(a); u.urlunparse(p); p.hostname; p.port",
    "assert base64.b64decode(base64.b64encode(a.encode())).decode() == a; base64.b64decode(a)",
    "f = float(a); assert f != f or float(repr(f)) == f; round(f, len(b)); assert int(str(int(a, \
     len(b)))) == int(a, len(b))",
];

pub fn check(bytes: &[u8]) {
    let Some((letter, Ok(text))) =
        bytes.split_first().map(|(letter, rest)| (letter, str::from_utf8(rest)))
    else {
        return;
    };
    let program = PROGRAMS[usize::from(letter.wrapping_sub(b'A')) % PROGRAMS.len()];
    let (a, b) = text.rsplit_once('|').unwrap_or((text, ""));
    with_session(|session| {
        let interpreter = session.interpreter.as_mut().unwrap();
        interpreter.set("a", a.into());
        interpreter.set("b", b.into());
        match session.run(program, Duration::from_secs(1)) {
            Err(Failure::Rejected(rejection)) => panic!("{rejection:?}"),
            Err(Failure::Uncaught(uncaught)) => {
                assert!(
                    !["AssertionError", "NameError"].contains(&uncaught.type_name),
                    "{program}: {uncaught:?}"
                );
            }
            _ => {}
        }
    });
}
