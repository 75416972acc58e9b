use crate::{Dice, Scratch};
use novi_browser::base::{ErrorKind, Result, Secret};
use novi_browser::store::{FoundNotes, Note, Subject};
use std::fs;

fn bodies(notes: Result<Vec<Note>>) -> Vec<String> {
    notes.unwrap().into_iter().map(|note| note.body).collect()
}

fn newest(found: Result<FoundNotes>) -> Vec<String> {
    bodies(found.map(|found| found.newest))
}

fn wiki(home: &Scratch) -> Subject {
    Subject::site(home.profile("No3").account().unwrap().site(None).unwrap())
}

#[test]
fn the_python_tools_notes_are_found_by_site_host_word_and_key() {
    let home = Scratch::python();
    let notes = home.0.notes();
    assert_eq!(
        newest(notes.about(Some(&wiki(&home)), 9)),
        ["The code comes by MAIL.", "Preview before saving."]
    );
    assert_eq!(
        newest(notes.about(Subject::url("https://WIKI.test:8443/x").as_ref(), 9)),
        ["Preview before saving."]
    );
    assert_eq!(
        newest(notes.search("mail", None, 9)),
        ["Mail the readers -> sent", "The code comes by MAIL."]
    );
    assert_eq!(newest(notes.search("mail", Some("episodic"), 9)), ["Mail the readers -> sent"]);
    assert_eq!(notes.read("aa2").unwrap().host, "id.library.test");
    assert!(notes.read("aa").is_err() && notes.read("zz").is_err());
}

#[test]
fn the_eight_newest_are_shown_once_to_each_session() {
    let home = Scratch::python();
    let (notes, subject) = (home.0.notes(), wiki(&home));
    for number in 0..9 {
        notes.add(&subject, &number.to_string(), "c", &[]).unwrap();
    }
    let unseen =
        |session| bodies(notes.unseen(session, home.profile("No3").name(), &subject)).concat();
    assert_eq!(["a", "b", "b", "c"].map(unseen), ["", "87654321", "", "87654321"]);
}

#[test]
fn any_text_comes_back_whole_even_after_a_torn_line() {
    let (home, mut dice) = (Scratch::python(), Dice(3));
    fs::write(home.path("memory.jsonl"), "{\"key\": \"to").unwrap();
    for _ in 0..30 {
        let body = format!("<{}>", dice.text());
        let note = home.0.notes().add(&wiki(&home), &body, "s", &[]).unwrap();
        assert_eq!(home.0.notes().read(&note.key).unwrap().body, body);
        assert!(!note.line.contains(char::is_control));
    }
}

#[test]
fn a_note_that_holds_a_secret_is_refused() {
    let home = Scratch::python();
    let known = [Secret::new("made up/\"1"), Secret::new("")];
    let add = |text| {
        home.0.notes().add(&wiki(&home), text, "s", &known).map(drop).map_err(|error| error.kind)
    };
    for text in
        ["use made up/\"1", "?pw=made+up%2F%221", r#"{"pw": "made up/\"1"}"#, "bWFkZSB1cC8iMQ=="]
    {
        assert_eq!(add(text), Err(ErrorKind::Refused), "{text}");
    }
    assert_eq!(add("The password is in wiki-key."), Ok(()));
}

#[test]
fn a_note_keeps_to_its_port_unless_it_names_none() {
    let home = Scratch::python();
    let (notes, account) = (home.0.notes(), home.profile("No3").account().unwrap());
    for (url, body) in
        [("localhost:3000", "a"), ("http://localhost:4000/x", "b"), ("localhost", "c")]
    {
        notes.add(&Subject::url(url).unwrap(), body, "s", &[]).unwrap();
    }
    notes.add(&wiki(&home), "w", "s", &[]).unwrap();
    let unseen = |url| {
        let subject = Subject::at(&account, url).unwrap();
        bodies(notes.unseen("new", home.profile("No3").name(), &subject))
    };
    assert_eq!(unseen("http://localhost:3000/"), ["c", "a"]);
    assert_eq!(unseen("http://localhost:4000/"), ["c", "b"]);
    assert!(!unseen("https://wiki.test:8443/").contains(&"w".to_owned()));
    assert_eq!(unseen("http://wiki.test/")[0], "w");
}

#[test]
fn a_listing_keeps_the_newest_wherever_they_stand_and_counts_the_rest() {
    let home = Scratch::python();
    let line = |place: usize| {
        format!("{{\"kind\": \"site\", \"body\": \"{place}\", \"at\": {}}}\n", place * 7 % 20)
    };
    fs::write(home.0.root().join("memory.jsonl"), String::from_iter((0..40).map(line))).unwrap();
    assert_eq!(home.0.notes().about(None, 3).unwrap().older, 37);
    assert_eq!(newest(home.0.notes().about(None, 3)), ["37", "17", "34"]);
}
