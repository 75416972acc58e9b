//! Uploads, downloads and captures.

use super::{Bench, EVERYWHERE, has, lacks};
use crate::harness::Response;
use std::fs;

#[test]
fn files_are_uploaded_by_every_route() {
    let bench = Bench::impatient();
    fs::write(bench.sandbox.path("가 a.txt"), "one").unwrap();
    fs::write(bench.sandbox.path("b.txt"), "two").unwrap();
    let markup = "<input type=file aria-label=Plain onchange=take(this)><input type=file id=hidden multiple hidden onchange=take(this)>
        <div style='position:relative'><input type=file aria-label=Covered onchange=take(this)>\
        <div style='position:absolute;inset:0;background:#fff'></div></div>
        <label>Labelled<input type=file style='display:none' onchange=take(this)></label>
        <button onclick=\"const made = Object.assign(document.createElement('input'), {type: 'file'}); \
        made.onchange = () => take(made); made.click()\">Choose</button>
        <div id=zone style='height:80px' ondragover='event.preventDefault()' ondrop='event.preventDefault(); \
        take(event.dataTransfer)'>Zone</div>
        <p id=nothing ondragover='event.preventDefault()' ondrop='event.preventDefault()'>Nothing</p>";
    let take = "async function take(source) { const files = [...source.files]; source.value = '';
        note(await Promise.all(files.map(async (file) => file.name + '=' + await file.text()))); }";
    for place in EVERYWHERE {
        bench.open_in(place, markup, take);
        for target in
            ["<Plain>", "<Plain>", "#hidden", "<Covered>", "<Labelled>", "<Choose>", "#zone"]
        {
            bench.exec(&format!("upload('{target}', '가 a.txt')"));
            bench.noted(&["가 a.txt=one"]);
        }
        bench.exec("upload('#hidden', 'b.txt', './가 a.txt')");
        bench.noted(&["b.txt=two,가 a.txt=one"]);
        bench.fails("upload('<Plain>', 'missing.txt')", "missing.txt");
        bench.fails("upload('<Plain>', '.')", "is not a file");
        bench.fails("upload('<Plain>', 'b.txt', 'b.txt')", "takes one file");
        bench.fails("upload('#nothing', 'b.txt')", "Nothing was uploaded");
        has(&bench.exec("click('<Choose>')"), &["file chooser opened"]);
        bench.noted(&[]);
    }
}

#[test]
fn downloads_land_under_safe_unique_names() {
    let bench = Bench::new();
    bench.server.route("/report", |request| {
        let body = format!("cookie={}", request.cookie("who").unwrap_or_default());
        Response::new("text/csv", body)
            .header("Content-Disposition", "attachment; filename=\"../../report.csv\"")
    });
    bench.server.route("/dot.svg", |_| {
        Response::new(
            "image/svg+xml",
            "<svg xmlns='http://www.w3.org/2000/svg' width='60' height='60'/>",
        )
    });
    bench.open(
        "<a href=/report>Report</a><a href=/report target=_blank>In a tab</a><img src=/dot.svg alt=Dot><button>Idle</button>
        <button onclick=\"setTimeout(() => Object.assign(document.createElement('a'), {href: \
        window.URL.createObjectURL(new Blob(['made'])), download: 'made.txt'}).click(), 200)\">Make</button>
        <script>document.cookie = 'who=ann'</script>",
    );
    let saved = |answer: String| {
        let path = answer
            .lines()
            .find_map(|line| line.split_once("Downloaded ")?.1.rsplit_once(" ("))
            .unwrap_or_else(|| panic!("{answer}"))
            .0;
        assert_eq!(
            std::path::Path::new(path).parent().unwrap(),
            bench.sandbox.home().join("-/downloads")
        );
        (path.to_owned(), fs::read_to_string(path).unwrap())
    };
    let (first, second) =
        (saved(bench.exec("click('<Report>')")), saved(bench.exec("click('<In a tab>')")));
    assert!(
        first.0.ends_with("report.csv") && second.0.ends_with("report-2.csv"),
        "{first:?} {second:?}"
    );
    assert_eq!([first.1, second.1], ["cookie=ann"; 2]);
    assert_eq!(bench.sandbox.output("len(pages())"), "1");
    assert_eq!(saved(bench.exec("download('<Make>')")).1, "made");
    assert_eq!(saved(bench.exec("download('data:text/plain,inline')")).1, "inline");
    assert!(saved(bench.exec("download('<Dot>')")).1.starts_with("<svg"));
    bench.exec("download('/report', 'out/mine.csv')");
    assert_eq!(fs::read_to_string(bench.sandbox.path("out/mine.csv")).unwrap(), "cookie=ann");
    // The name that is asked for is the one that the download lands under.
    let landing = bench.sandbox.home().join("-/downloads/made-2.txt");
    bench.exec(&format!("download('<Make>', {landing:?})"));
    assert_eq!(fs::read_to_string(landing).unwrap(), "made");
    bench.fails("download('/absent')", "HTTP 404");
}

pub struct Pixels {
    pub width: u32,
    pub height: u32,
    samples: usize,
    bytes: Vec<u8>,
}

impl Pixels {
    pub fn of(bench: &Bench, name: &str) -> Self {
        let file = std::io::Cursor::new(fs::read(bench.sandbox.path(name)).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        Self {
            width: frame.width,
            height: frame.height,
            samples: frame.color_type.samples(),
            bytes,
        }
    }

    pub fn count(&self, color: [u8; 3]) -> usize {
        self.bytes.chunks(self.samples).filter(|pixel| pixel[..3] == color).count()
    }
}

const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const LABEL: [u8; 3] = [0xD0, 0x10, 0x10];
const MASK: [u8; 3] = [255, 0, 255];

#[test]
fn screenshots_mask_what_must_not_be_seen() {
    let bench = Bench::impatient();
    let markup =
        "<style>input, #private {display:block;margin:20px;border:0;background:#0f0;width:200px;height:30px}</style>
        <input type=password value=x><input autocomplete=one-time-code><input name=card_number><div id=private></div>
        <div id=public style='background:#00f;width:100px;height:50px'></div><button>Go</button>";
    for place in EVERYWHERE {
        bench.open_in(place, markup, "");
        bench.exec(
            "shot('part.png', target='#public'); shot('view.png', mask='#private'); \
            shot('all.png', full_page=True, mask=['#private'], annotate=True)",
        );
        let part = Pixels::of(&bench, "part.png");
        assert_eq!((part.width, part.height), (100, 50));
        assert!(part.count(BLUE) >= 100 * 49);
        let view = Pixels::of(&bench, "view.png");
        assert_eq!((view.width, view.height, view.count(GREEN)), (1440, 900, 0));
        let all = Pixels::of(&bench, "all.png");
        assert_eq!(all.count(GREEN), 0);
        let counts = [MASK, BLUE, LABEL].map(|color| all.count(color));
        assert!(counts[0] > 3 * 200 * 30 && counts[1] > 4000 && counts[2] > 100, "{counts:?}");
        bench.fails("shot('none.png', mask='#typo')", "nothing matches the mask");
        assert!(!bench.sandbox.path("none.png").exists());
    }
}

#[test]
fn a_very_tall_screenshot_is_bounded_and_says_so() {
    let bench = Bench::new();
    bench.open("<div style='height:30000px;background:#00f'>Tall</div>");
    has(
        &bench.exec("shot('tall.png', full_page=True, max_side=2000)"),
        &["cut to the top", "scaled to 50%"],
    );
    let tall = Pixels::of(&bench, "tall.png");
    assert!(tall.width <= 2000 && tall.height == 2000 && tall.count(BLUE) > 1_000_000);
    lacks(&bench.exec("viewport(390, 844); shot('phone.png', max_side=2000)"), &["scaled"]);
    assert_eq!(Pixels::of(&bench, "phone.png").width, 390);
    bench.exec("pdf('page.pdf')");
    assert!(fs::read(bench.sandbox.path("page.pdf")).unwrap().starts_with(b"%PDF"));
}
