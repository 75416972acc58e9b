//! Seeded random expressions against CPython, and mutated programs against panics.

use crate::differential::{assert_no_differences, here, in_cpython, programs};
use crate::support::{Random, with_session};
use std::time::Duration;

/// Forms by the type that they give, with `;` between them. A capital after `$` stands for an
/// expression of that type. The forms before the first `$` are the leaves. `A` is any type, which
/// also makes for type errors.
const GRAMMAR: [(char, &str); 11] = [
    ('K', "0;1;2;3;-1;-2;5;-7;True"),
    (
        'I',
        "0;1;-1;7;255;-13;1000003;False;9007199254740993;$K;($I + $I);($I - $I);($I * $I);($I // \
         $I);($I % $I);-$I;~$K;($I & $I);($I | $I);($I ^ $I);($I >> $K);($K << $K);($K) ** \
         3;abs($I);len($S);len($L);int($F);round($F);round($I, $K);$S.find($S);$S.rfind($S, \
         $K);$S.count($S, $K, $K);$L[$K];sum($L);max($L);min($I, $I);$L.index($K);int($S);$K + $K \
         * $K - $K;($I if $B else $I);range($K, $I, $K)[$K]",
    ),
    (
        'F',
        "0.0;-0.0;0.1;2.5;-1.5;1e-07;1e16;123456.789;2.675;0.5;1e300;float('inf');($F + $F);($F - \
         $I);($F * $F);($I / $I);($F / $F);($F // $F);($F % $F);abs($F) ** $K;round($F, \
         $K);float($I);float($S);max($F, $I);-$F",
    ),
    (
        'S',
        "'';'a';'ab';' a  b ';'Hello, World';'a,b,,c';'12';' -3.5 \
         ';'é가😀b';\"it's\";'x\\ny\\r\\n';'\\t';($S + $S);($S * \
         $K);$S[$K];$S[$K:$K];$S[$K::$K];$S[:$K:$K];$S.strip();$S.lstrip($S);$S.upper();$S.title();$S.swapcase();$S.capitalize();$S.replace($S, \
         $S);$S.replace($S, $S, $K);$S.center($K + 6, '*');$S.zfill($K + \
         4);$S.join($W);str($A);repr($A);format($I, '$P');format($F, '$P');format($S, '$P');('%$Q' \
         % $I);('%$Q|' % $F);('%$Q' % $S);'{1}{0!r:>6}'.format($A, \
         $S);$S.removeprefix($S);json.dumps($A)",
    ),
    (
        'B',
        "True;False;($A == $A);($A < $A);($I <= $F);($I < $I < $I);($S >= $S);($L > $L);($S in \
         $S);($K not in $L);(not $A);$S.startswith($S, \
         $K);$S.endswith($S);$S.isdigit();$S.isalpha();$S.islower();$S.istitle();any($L);all($W);(set($L) \
         <= set($L));($K in range($K, $K, $K));isinstance($A, (int, list))",
    ),
    (
        'L',
        "[];[1];[3, 1, 2];[0, -1, 5, 5, 2];[$I, $I];($L + $L);($L * \
         $K);$L[$K:$K];$L[$K:$K:$K];$L[::$K];sorted($L);sorted($L, key=abs, \
         reverse=$B);list(range($K, $K, $K));list(reversed($L));[x * $K for x in $L if x != \
         $K];list(divmod($I, $I));sorted(int(x) for x in set($L) ^ set($L));[*$L, \
         $K];list(map(len, $W))",
    ),
    (
        'W',
        "['a', 'b'];$S.split();$S.split($S);$S.split(None, $K);$S.rsplit(None, $K);$S.rsplit($S, \
         $K);$S.splitlines($B);list($S);$S.partition($S);$S.rpartition($S);sorted($W);re.findall($R, \
         $S);re.split($R, $S);[re.sub($R, '<\\\\g<0>>', $S)];[str(re.match($R, $S)), \
         str(re.fullmatch($R, $S))]",
    ),
    (
        'R',
        r"r'\w+';r'\s*';'a|';'|b';'(a)?(b)';r'\b';'^.';'.$';'$';'[^a-z]+?';r'(?<=a).';r'(.)\1';'(?i)[H-W]';r'\d{1,}';'.*'",
    ),
    (
        'A',
        "None;();$I;$F;$S;$B;$L;$W;($A, $A);{$S: $A, $K: $A};($A or $A);($A and $A);($A + $A);($A \
         - $A);($A * $K);$A[$K];list(zip($L, $S));dict(enumerate($W, \
         $K));len($A);bool($A);list($A)",
    ),
    (
        'P',
        ";5;<7;*^9;+; \
         ;08;+012,;,;_;#x;#010b;X;d;s;.2;.0f;.3f;12,.2f;e;.1E;g;.3g;#g;.1%;=+9;0>4;010_;.10;9.4s",
    ),
    ('Q', "s;r;d;5d;-5d;05d;+d;.3d;x;#X;o;f;.2f;08.1f;e;g;.3g;10s;-6.2s; d"),
];

fn expand(kind: char, depth: usize, random: &mut Random) -> String {
    let is_compound =
        |form: &&str| GRAMMAR.iter().any(|(kind, _)| form.contains(&format!("${kind}")));
    let forms = GRAMMAR.iter().find(|(known, _)| *known == kind).unwrap().1.split(';');
    let forms: Vec<&str> = forms.filter(|form| depth > 0 || !is_compound(form)).collect();
    let (mut out, mut letters) = (String::new(), random.pick(&forms).chars().peekable());
    while let Some(letter) = letters.next() {
        match letters.next_if(|next| letter == '$' && next.is_ascii_uppercase()) {
            Some(inner) => out += &expand(inner, random.below(depth), random),
            None => out.push(letter),
        }
    }
    out
}

/// `SCRIPT_SEED` explores further than the fixed seed.
fn seeded() -> Random {
    Random(std::env::var("SCRIPT_SEED").map_or(1, |seed| seed.parse().unwrap()))
}

#[test]
fn generated_expressions_behave_as_in_cpython() {
    let mut random = seeded();
    let mut program = |index: usize| {
        let expression =
            expand(['I', 'F', 'S', 'S', 'B', 'L', 'W', 'A'][index % 8], 3, &mut random);
        format!("import json, re; print(repr({expression}))")
    };
    let programs: Vec<String> = (0..12_000).map(&mut program).collect();
    let expected = in_cpython(&programs);
    with_session(|session| {
        let (mut differences, mut values) = (Vec::new(), 0);
        for (program, expected) in programs.iter().zip(expected) {
            let (actual, error) = here(session, program);
            values += usize::from(actual.1.is_none());
            if actual != expected && !error.contains("limited to 64 bits") {
                differences.push(format!(
                    "{program}\nCPython: {expected:?}\n   here: {actual:?} {error}\n"
                ));
            }
        }
        assert_no_differences(&differences);
        assert!(values > programs.len() / 2, "only {values} expressions gave a value");
    });
}

#[test]
fn no_mutation_of_a_program_panics() {
    const INSERTS: &str = "( ) [ ] { } ' \" f' \\ \n \t : , * ** - . = é 😀 \0 % 0 -1 '' [] None 1e308 99999 \
         9223372036854775807 (-9223372036854775807-1) float('nan') for lambda not if else";
    let (programs, inserts, mut random) =
        (programs(), INSERTS.split(' ').collect::<Vec<_>>(), seeded());
    with_session(|session| {
        session.allowed = Duration::from_millis(30);
        let mut ran = 0;
        for _ in 0..8000 {
            let program = &programs[random.below(programs.len())];
            let mut pieces: Vec<&str> = Vec::new();
            for word in program.split_inclusive(|letter: char| !letter.is_alphanumeric()) {
                let (word, end) = word.split_at(
                    word.trim_end_matches(|letter: char| !letter.is_alphanumeric()).len(),
                );
                pieces.extend([word, end].into_iter().filter(|piece| !piece.is_empty()));
            }
            for _ in 0..=random.below(2) {
                let at = random.below(pieces.len());
                let number = (at..pieces.len()).find(|&at| pieces[at].parse::<u32>().is_ok());
                match random.below(6) {
                    0 => pieces.insert(at, random.pick(&inserts)),
                    1 => pieces.truncate(at + 1),
                    2 => pieces[at] = random.pick(&pieces),
                    _ => pieces[number.unwrap_or(at)] = random.pick(&inserts),
                }
            }
            let source = pieces.concat();
            let outcome =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| here(session, &source)));
            let ((_, raised), _) = outcome.unwrap_or_else(|_| panic!("this panicked:\n{source}"));
            ran += usize::from(raised.as_deref() != Some("SyntaxError"));
        }
        assert!(ran > 1500, "only {ran} mutations got past the parser");
    });
}

#[test]
fn no_call_with_awkward_arguments_panics() {
    const SETUP: &str = "import base64, csv, random, urllib.parse as url\n\
        from datetime import date, datetime, timedelta, timezone\nMAX = 9223372036854775807";
    const OWNERS: &str = "'aé😀';[1,'a'];(1,);{1:2};{1};range(3);b'a';json;re;math;time;random;base64;csv;url;datetime;date;datetime.now();date(1,1,1);datetime(9999,12,31);re.compile('(é)?');re.search('(a)?é','é');url.urlparse('//[é')";
    const BUILTINS: &str = "abs all bin bytes chr dict divmod enumerate float format hex int len max min next ord \
         pow range reversed round sorted str sum zip timedelta timezone datetime date";
    const ARGUMENTS: &str = "0;1;-1;2;MAX;-MAX-1;1e308;-1e18;0.5;math.nan;-math.inf;None;'';'é';'%é';'a😀';'\\\\';'{é';'[';'%Y%';'é\\x3b/?';b'\\xff';[];[0];['é','é'];(0,)*9;{'é':0};range(-MAX-1,MAX);range(MAX,-MAX-1,-MAX);len;timedelta(microseconds=-MAX-1);timedelta(1);date(1,1,1);timezone.utc";
    const OPERATIONS: &str =
        "A+B;A-B;A*B;A/B;A//B;A%B;A**B;A<<B;A<B;A in B;A[B];A[B:A];A[::B];-A;format(A,B)";
    let (arguments, mut random) = (ARGUMENTS.split(';').collect::<Vec<_>>(), seeded());
    with_session(|session| {
        session.run(SETUP).unwrap();
        let mut callees: Vec<String> = BUILTINS.split(' ').map(str::to_owned).collect();
        for owner in OWNERS.split(';') {
            let complaint = session.show(&format!("{owner}.which_are_there"));
            callees.extend(
                complaint
                    .split_once("It has: ")
                    .unwrap()
                    .1
                    .split(' ')
                    .map(|name| format!("{owner}.{name}")),
            );
        }
        session.allowed = Duration::from_millis(5);
        let operations: Vec<&str> = OPERATIONS.split(';').collect();
        for round in 0..30_000 {
            let picked: Vec<&str> = (0..3).map(|_| random.pick(&arguments)).collect();
            let source = match round % 4 {
                0 => format!(
                    "A = {}; B = {}; str({})",
                    picked[0],
                    picked[1],
                    random.pick(&operations)
                ),
                count => format!(
                    "repr({}({}))",
                    callees[random.below(callees.len())],
                    picked[..count].join(", ")
                ),
            };
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                session.run(&source).is_ok()
            }));
            assert!(outcome.is_ok(), "this panicked: {source}");
        }
    });
}
