//! The saved logins of a profile whose browsers start empty. Several may run at once, so each
//! writes only what changed in it.

use super::{Cookie, FileLock, OriginStorage, Profile, StorageItem, disk};
use crate::base::Result;
use crate::sys::clock;
use std::collections::BTreeMap;
use std::path::PathBuf;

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

/// Each value by its origin and name.
fn by_item(storage: &[OriginStorage]) -> BTreeMap<(&str, &str), &str> {
    let mut items = BTreeMap::new();
    for OriginStorage { origin, local_storage } in storage {
        for StorageItem { name, value } in local_storage {
            items.insert((origin.as_str(), name.as_str()), value.as_str());
        }
    }
    items
}

impl Profile {
    fn storage_path(&self) -> PathBuf {
        self.dir().join("storage.json")
    }

    /// An origin whose items were all deleted is listed with none.
    pub fn saved_storage(&self) -> Result<Vec<OriginStorage>> {
        Ok(disk::read_json(&self.storage_path())?.unwrap_or_default())
    }

    pub fn discard_saved_storage(&self) -> Result<()> {
        disk::remove(&self.storage_path())
    }

    /// Saves what changed between two readings of one browser's local storage.
    pub fn save_storage_changes(
        &self,
        before: &[OriginStorage],
        after: &[OriginStorage],
    ) -> Result<()> {
        let (before, after) = (by_item(before), by_item(after));
        if before == after {
            return Ok(());
        }
        let _lock = FileLock::for_edit(self.dir())?;
        let saved = self.saved_storage()?;
        let mut items = by_item(&saved);
        apply_changes(&mut items, &before, &after, PartialEq::eq);
        let mut origins: BTreeMap<&str, Vec<StorageItem>> =
            saved.iter().map(|stored| (stored.origin.as_str(), Vec::new())).collect();
        for ((origin, name), value) in items {
            let item = StorageItem { name: name.into(), value: value.into() };
            origins.entry(origin).or_default().push(item);
        }
        let storage = origins
            .into_iter()
            .map(|(origin, local_storage)| OriginStorage { origin: origin.into(), local_storage });
        disk::write_json(&self.storage_path(), &Vec::from_iter(storage))
    }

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
