use crate::{Dice, Scratch, saved_forms};
use novi_browser::base::{ErrorKind, Origin};
use novi_browser::store::{Auth, Profile, ProfileName, SiteChange};
use std::fs;
use std::path::MAIN_SEPARATOR;

fn site(name: &str, check: &str) -> SiteChange {
    SiteChange {
        check_url: Some(check.into()),
        signed_out: vec!["/login".into()],
        ..existing(name)
    }
}

fn existing(name: &str) -> SiteChange {
    SiteChange { site: name.into(), ..SiteChange::default() }
}

fn site_names(profile: &Profile) -> Vec<String> {
    profile.account().unwrap().sites.into_iter().map(|site| site.name).collect()
}

#[test]
fn names_are_numbered_or_slugs() {
    for (given, name) in
        [("no007", "No7"), ("No123456", "No123456"), ("no1234567", "no1234567"), ("a-", "a-")]
    {
        assert_eq!(ProfileName::parse(given).unwrap().as_str(), name);
    }
    for bad in
        ["", "a", "No", "No+1", "No1234567", "Shop", "-x", "../x", "a/b", "가게", &"a".repeat(42)]
    {
        assert_eq!(ProfileName::parse(bad).unwrap_err().kind, ErrorKind::Usage, "{bad}");
    }
}

#[test]
fn profiles_are_listed_by_number_and_a_broken_one_hides_no_other() {
    let home = Scratch::python();
    home.profile("No10").add_site(&site("Till", "https://till.test:8443/")).unwrap();
    fs::write(home.path("corner-cafe/account.json"), "{").unwrap();
    let names: Vec<_> =
        home.0.profiles().unwrap().iter().map(|profile| profile.name().to_string()).collect();
    assert_eq!(names, ["No3", "No10", "corner-cafe"]);
    assert_eq!(home.0.profile_with_site("Till").unwrap(), home.profile("No10"));
    assert!(
        home.0
            .profile_with_site("Nowhere")
            .unwrap_err()
            .message
            .contains(&format!("corner-cafe{MAIN_SEPARATOR}account.json"))
    );
}

#[test]
fn a_profile_is_found_by_a_site_name_or_its_exact_origin() {
    let home = Scratch::python();
    assert_eq!(home.0.profile_with_site("wiki").unwrap(), home.profile("No3"));
    assert_eq!(
        home.0.profile_with_site("https://till.test/else").unwrap(),
        home.profile("corner-cafe")
    );
    for other in
        ["Wik", "http://till.test/", "https://till.test.evil.test/", "https://id.library.test/"]
    {
        assert_eq!(
            home.0.profile_with_site(other).unwrap_err().kind,
            ErrorKind::NotFound,
            "{other}"
        );
    }
    home.profile("No1").add_site(&site("Till", "https://till.test/me")).unwrap();
    assert!(home.0.profile_with_site("Till").unwrap_err().message.contains("No1, corner-cafe"));
    assert_eq!(
        home.0.profiles_with_origin(&Origin::of("https://till.test").unwrap()).unwrap().len(),
        2
    );
}

#[test]
fn a_site_is_the_default_or_named_or_a_unique_part() {
    let account = Scratch::python().profile("No3").account().unwrap();
    let find =
        |query| account.site(query).map(|site| site.name.as_str()).map_err(|error| error.kind);
    assert_eq!(find(None), Ok("Wiki"));
    for query in ["Catalogue", "CATA", "books.test/staff", "https://books.test/other"] {
        assert_eq!(find(Some(query)), Ok("Catalogue"), "{query}");
    }
    for query in [".test", "nothing", "https://books.te"] {
        assert_eq!(find(Some(query)), Err(ErrorKind::NotFound), "{query}");
    }
}

#[test]
fn an_update_keeps_the_order_other_fields_and_unknown_keys() {
    let home = Scratch::python();
    let profile = home.profile("No3");
    profile.add_site(&site("Archive", "https://archive.test/")).unwrap();
    let added =
        profile.add_site(&SiteChange { submit: Some("#in".into()), ..existing("wiki") }).unwrap();
    assert!(!added.is_new);
    assert_eq!(site_names(&profile), ["Wiki", "Catalogue", "Archive"]);
    let file = home.json("No3/account.json");
    let wiki = &file["sites"]["Wiki"];
    assert_eq!([&file["default"], &file["label"], &wiki["colour"]], ["Wiki", "도서관", "green"]);
    assert_eq!(
        [&wiki["signed_in_text"], &wiki["login"]["user_field"], &wiki["login"]["submit"]],
        ["Log out", "#name", "#in"]
    );
    assert_eq!([&file["shelf"]["row"], &wiki["login"]["delay"]], [4, 2]);
}

#[test]
fn the_one_site_form_opens_and_grows() {
    let home = Scratch::python();
    let profile = home.profile("corner-cafe");
    profile.add_site(&site("Supplier", "https://beans.test/")).unwrap();
    let account = profile.account().unwrap();
    assert_eq!(site_names(&profile), ["Till", "Supplier"]);
    assert_eq!((account.identity(), account.note.as_deref()), (Some("jo"), Some("Front counter")));
    assert_eq!(
        ["Till", "Supplier"].map(|site| profile.state().unwrap().site(site).auth),
        [Auth::Ready, Auth::Unknown]
    );
    profile.remove_site("till").unwrap();
    assert_eq!(profile.account().unwrap().site(None).unwrap().name, "Supplier");
    assert_eq!(profile.state().unwrap().site("Supplier").auth, Auth::Unknown);
}

#[test]
fn a_passed_check_does_not_vouch_for_another_check_url() {
    let home = Scratch::python();
    home.profile("No3").add_site(&site("Catalogue", "https://other.test/")).unwrap();
    assert_eq!(home.profile("No3").state().unwrap().site("Catalogue").auth, Auth::Unknown);
}

#[test]
fn a_second_identity_is_sent_to_the_next_free_profile() {
    let home = Scratch::python();
    let as_user =
        |user: &str| SiteChange { user: Some(user.into()), ..site("Mail", "https://mail.test/") };
    home.profile("No1").add_site(&as_user("ann")).unwrap();
    home.profile("No3").add_site(&as_user("MINA@library.test")).unwrap();
    let error = home.profile("No3").add_site(&as_user("bo")).unwrap_err();
    assert!(error.kind == ErrorKind::Usage && error.message.contains("Use No2"), "{error}");
    let both = SiteChange { identity: Some("cy".into()), ..as_user("di") };
    assert!(home.profile("No2").add_site(&both).unwrap_err().message.contains("Use No4"));
}

#[test]
fn a_refused_add_leaves_nothing_behind() {
    let home = Scratch::empty();
    let good = || site("Shop", "https://shop.test/");
    for (change, cause) in [
        (existing("Shop"), "--check"),
        (site("Shop", "shop.test"), "https://"),
        (site(" ", "https://shop.test/"), "--site"),
        (SiteChange { signed_out: vec![String::new()], ..good() }, "--signed-out"),
        (
            SiteChange { login_url: Some("https://shop.test/in".into()), ..good() },
            "--password-field",
        ),
        (SiteChange { password_field: Some("#p".into()), ..good() }, "--login-url"),
    ] {
        let error = home.profile("No1").add_site(&change).unwrap_err();
        assert!(error.kind == ErrorKind::Usage && error.message.contains(cause), "{error}");
    }
    assert!(!home.0.root().exists());
}

#[test]
fn racing_adds_all_land() {
    let home = Scratch::empty();
    std::thread::scope(|scope| {
        for number in 0..8 {
            let profile = home.profile("No1");
            scope.spawn(move || {
                profile.add_site(&site(&format!("S{number}"), "https://shop.test/")).unwrap()
            });
        }
    });
    assert_eq!(site_names(&home.profile("No1")).len(), 8);
}

#[test]
fn an_edited_file_reads_as_the_clean_one() {
    let home = Scratch::python();
    let (path, clean) = (home.path("No3/account.json"), home.profile("No3").account());
    for bytes in saved_forms(&fs::read_to_string(&path).unwrap()) {
        fs::write(&path, bytes).unwrap();
        assert_eq!(home.profile("No3").account(), clean);
    }
}

#[test]
fn a_damaged_file_is_either_updated_or_named_and_untouched() {
    let home = Scratch::python();
    let path = home.path("No3/account.json");
    let (clean, mut dice, mut refusals) = (fs::read(&path).unwrap(), Dice(1), 0);
    for _ in 0..200 {
        let mut bytes = clean.clone();
        let start = dice.below(bytes.len());
        bytes.splice(start..(start + dice.below(30)).min(clean.len()), dice.text().into_bytes());
        fs::write(&path, &bytes).unwrap();
        match home.profile("No3").add_site(&site("New", "https://new.test/")) {
            Ok(_) => assert_eq!(site_names(&home.profile("No3")).last().unwrap(), "New"),
            Err(error) => {
                assert!(
                    error.message.contains(&format!("No3{MAIN_SEPARATOR}account.json")),
                    "{error}"
                );
                assert_eq!(fs::read(&path).unwrap(), bytes);
                refusals += 1;
            }
        }
    }
    assert!((100..200).contains(&refusals));
}

#[test]
fn secrets_are_bound_to_their_own_origins_else_their_sites_else_the_profiles() {
    let home = Scratch::python();
    let origins = |secret: &str, profile: &str| {
        let origins =
            home.0.secrets().origins(secret, &home.profile(profile).account().unwrap()).unwrap();
        origins.iter().map(Origin::to_string).collect::<Vec<_>>().join(" ")
    };
    let wiki = "https://wiki.test https://www.wiki.test https://id.library.test";
    assert_eq!([origins("wiki-key", "No3"), origins("WIKI_KEY", "corner-cafe")], [wiki, wiki]);
    assert_eq!([origins("pin", "corner-cafe"), origins("pin", "-")], ["https://till.test", ""]);

    let by_agent = SiteChange {
        secret: Some("wiki-key".into()),
        by_agent: true,
        ..site("Other", "https://other.test/")
    };
    home.profile("No3").add_site(&by_agent).unwrap();
    assert_eq!(origins("wiki-key", "No3"), wiki);
    assert!(!origins("pin", "No3").contains("other.test"));
    home.profile("No3").add_site(&existing("Other")).unwrap();
    assert_eq!(origins("wiki-key", "No3"), format!("{wiki} https://other.test"));

    fs::write(
        home.path("secret-index.json"),
        r#"{"wiki-key": {"origins": ["https://only.test"]}}"#,
    )
    .unwrap();
    assert_eq!([origins("wiki-key", "No3"), origins("wiki.key", "No3")], ["https://only.test"; 2]);
}

#[test]
fn a_broken_secrets_file_is_named_and_not_quoted() {
    let home = Scratch::python();
    for text in ["\"hunter2\"", "{\"a\": hunter2}"] {
        fs::write(home.path("secrets.json"), text).unwrap();
        let message = home.0.secrets().list().unwrap_err().to_string();
        assert!(message.contains("secrets.json") && !message.contains("hunter2"), "{message}");
    }
}
