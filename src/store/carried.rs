//! The saved logins of a profile whose browsers start empty. Several may run at once, so each
//! writes only what changed in it.

use super::{Cookie, FileLock, Profile};
use crate::base::Result;
use crate::sys::clock;
use std::collections::BTreeMap;

/// Makes in `saved` the changes that led from `before` to `after`. A deletion holds only against
/// the value that this browser had: another may have signed in again meanwhile.
fn apply_changes<K: Ord + Clone, V: PartialEq + Clone>(
    saved: &mut BTreeMap<K, V>,
    before: &BTreeMap<K, V>,
    after: &BTreeMap<K, V>,
    is_same: impl Fn(&V, &V) -> bool,
) {
    saved.retain(|key, value| {
        after.contains_key(key) || before.get(key).is_none_or(|had| !is_same(had, value))
    });
    for (key, value) in after.iter().filter(|(key, value)| before.get(key) != Some(value)) {
        saved.insert(key.clone(), value.clone());
    }
}

fn by_place(cookies: &[Cookie]) -> BTreeMap<impl Ord + Clone + use<>, Cookie> {
    let place = |it: Cookie| (it.domain, it.path, it.name, it.partition_key);
    cookies.iter().map(|cookie| (place(cookie.clone()), cookie.clone())).collect()
}

impl Profile {
    /// Saves what changed between two readings of one browser's cookies.
    pub fn save_cookie_changes(&self, before: &[Cookie], after: &[Cookie]) -> Result<()> {
        let _lock = FileLock::for_edit(self.dir())?;
        let mut saved = by_place(&self.saved_cookies()?.map(|it| it.cookies).unwrap_or_default());
        apply_changes(&mut saved, &by_place(before), &by_place(after), |a, b| a.value == b.value);
        let now = clock::now();
        let live: Vec<_> = saved.into_values().filter(|cookie| !cookie.is_expired(now)).collect();
        self.save_cookies(&live)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_browser_writes_only_its_own_changes() {
        let mut saved = BTreeMap::from([("kept", 2), ("renewed", 2), ("gone", 1), ("other", 1)]);
        let before = BTreeMap::from([("kept", 1), ("renewed", 1), ("gone", 1), ("left", 1)]);
        let after = BTreeMap::from([("kept", 1), ("left", 1), ("new", 1)]);
        apply_changes(&mut saved, &before, &after, i32::eq);
        assert_eq!(saved, BTreeMap::from([("kept", 2), ("renewed", 2), ("other", 1), ("new", 1)]));
    }
}
