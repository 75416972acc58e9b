//! Stable sorting. The standard sort is 5 KB of code for each type and order, so all share one sort of indexes.

use std::cmp::Ordering;

pub fn ascending<T: Ord>(items: &mut [T]) {
    by(items, T::cmp);
}

/// Works each key out once.
pub fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    let keys: Vec<K> = items.iter().map(key).collect();
    for (a, b) in swaps(keys.len(), &|a, b| keys[a].cmp(&keys[b])) {
        items.swap(a, b);
    }
}

pub fn by<T>(items: &mut [T], order: impl Fn(&T, &T) -> Ordering) {
    for (a, b) in swaps(items.len(), &|a, b| order(&items[a], &items[b])) {
        items.swap(a, b);
    }
}

/// The exchanges that put the items in order.
fn swaps(count: usize, order: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let (mut sources, mut swaps): (Vec<usize>, _) = ((0..count).collect(), Vec::new());
    sources.sort_by(|&a, &b| order(a, b));
    for start in 0..count {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == start || source == place {
                break;
            }
            swaps.push((place, source));
            place = source;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_short_list_is_sorted_as_by_the_standard_sort() {
        for (length, code) in (0..7).flat_map(|length| (0..4u32.pow(length)).map(move |code| (length, code))) {
            let list: Vec<(u32, u32)> = (0..length).map(|place| (code >> (2 * place) & 3, place)).collect();
            let (mut expected, mut by_key, mut by_order) = (list.clone(), list.clone(), list);
            expected.sort_by_key(|item| item.0);
            super::by_key(&mut by_key, |item| item.0);
            super::by(&mut by_order, |a, b| a.0.cmp(&b.0));
            assert_eq!((&by_key, &by_order), (&expected, &expected));
        }
    }
}
