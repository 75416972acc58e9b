//! What the release workflow must keep to, read from its text.

const WORKFLOW: &str = include_str!("../../../.github/workflows/ci.yml");

/// What comes before the jobs, and the text of each job, without comments.
fn parts() -> (&'static str, Vec<String>) {
    let (head, rest) = WORKFLOW.split_once("\njobs:\n").unwrap();
    let mut jobs = Vec::<String>::new();
    for line in rest.lines().filter(|line| !line.is_empty() && !line.trim().starts_with('#')) {
        if !line.starts_with("   ") {
            jobs.push(String::new());
        }
        *jobs.last_mut().unwrap() += &format!("{line}\n");
    }
    (head, jobs)
}

#[test]
fn no_job_that_has_the_signing_key_compiles_anything() {
    let (head, jobs) = parts();
    assert!(!head.contains("secrets"), "{head}");
    let with_key: Vec<_> = jobs.iter().filter(|job| job.contains("secrets")).collect();
    assert_eq!(with_key.len(), 2);
    for job in with_key {
        assert!(!job.contains("cargo") && !job.contains("rust"), "{job}");
    }
}

#[test]
fn releases_are_built_for_both_processors_of_linux_and_macos() {
    let (_, jobs) = parts();
    let dist = jobs.iter().find(|job| job.contains("cargo xtask dist")).unwrap();
    for runner in ["ubuntu-latest", "-arm", "macos-latest", "-intel", "windows-latest"] {
        assert!(dist.contains(runner), "{runner} is not in:\n{dist}");
    }
}
