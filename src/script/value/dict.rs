//! The storage of dicts and sets: a hash table that keeps insertion order.

use super::{Value, compare};
use crate::script::Outcome;
use crate::script::limits::{self, Charge};
use std::cell::RefCell;
use std::rc::Rc;

/// The dicts of `collections` are dicts in every other way.
#[derive(Clone, Default)]
pub enum DictKind {
    #[default]
    Plain,
    Ordered,
    Counter,
    /// With what makes the value of a missing key.
    Default(Value),
}

impl DictKind {
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Plain => "dict",
            Self::Ordered => "OrderedDict",
            Self::Counter => "Counter",
            Self::Default(_) => "defaultdict",
        }
    }
}

pub struct Dict {
    pub kind: DictKind,
    table: RefCell<Table>,
    charge: Charge,
}

#[derive(Default, Clone)]
struct Table {
    /// In insertion order. A removed entry leaves a hole until the next rebuild.
    entries: Vec<Option<Entry>>,
    /// Open addressing into `entries`. Its length is zero or a power of two.
    buckets: Vec<u32>,
    live: usize,
    occupied_buckets: usize,
    /// No entry before this one is live.
    first: usize,
}

const EMPTY: u32 = u32::MAX;
const REMOVED: u32 = u32::MAX - 1;

#[derive(Clone)]
struct Entry {
    hash: u64,
    key: Value,
    value: Value,
}

/// What `keys()`, `values()` and `items()` give.
pub struct View {
    pub part: Part,
    pub dict: Rc<Dict>,
}

impl View {
    pub fn collect(&self) -> Vec<Value> {
        self.dict.collect(self.part)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Keys,
    Values,
    Items,
}

impl Part {
    pub fn view_name(self) -> &'static str {
        match self {
            Self::Keys => "dict_keys",
            Self::Values => "dict_values",
            Self::Items => "dict_items",
        }
    }

    fn of(self, entry: &Entry) -> Value {
        match self {
            Self::Keys => entry.key.clone(),
            Self::Values => entry.value.clone(),
            Self::Items => Value::tuple([entry.key.clone(), entry.value.clone()]),
        }
    }
}

impl Table {
    fn probe(&self, hash: u64) -> impl Iterator<Item = usize> + use<> {
        let size = self.buckets.len();
        (0..size).map(move |offset| (hash as usize).wrapping_add(offset) & (size - 1))
    }

    /// The bucket that leads to `key`.
    fn find<E>(
        &self,
        hash: u64,
        is_key: impl Fn(&Value) -> Result<bool, E>,
    ) -> Result<Option<usize>, E> {
        for bucket in self.probe(hash).take_while(|&bucket| self.buckets[bucket] != EMPTY) {
            if let Some(Some(entry)) = self.entries.get(self.buckets[bucket] as usize)
                && entry.hash == hash
                && is_key(&entry.key)?
            {
                return Ok(Some(bucket));
            }
        }
        Ok(None)
    }

    fn link(&mut self, hash: u64, index: usize) {
        if let Some(bucket) = self.probe(hash).find(|&bucket| self.buckets[bucket] == EMPTY) {
            self.buckets[bucket] = index as u32;
            self.occupied_buckets += 1;
        }
    }

    fn rebuild(&mut self) {
        self.entries.retain(Option::is_some);
        self.buckets = vec![EMPTY; (3 * self.live + 4).next_power_of_two()];
        (self.occupied_buckets, self.first) = (0, 0);
        for index in 0..self.entries.len() {
            self.link(self.entries[index].as_ref().map_or(0, |entry| entry.hash), index);
        }
    }

    fn bytes(&self) -> usize {
        size_of_val(&*self.entries) + size_of_val(&*self.buckets) + size_of::<Self>()
    }
}

impl Dict {
    pub fn new() -> Rc<Self> {
        Self::of_kind(DictKind::Plain)
    }

    pub fn of_kind(kind: DictKind) -> Rc<Self> {
        Self::from_table(kind, Table::default())
    }

    fn from_table(kind: DictKind, table: Table) -> Rc<Self> {
        Rc::new(Self { kind, charge: Charge::new(table.bytes()), table: RefCell::new(table) })
    }

    pub fn set_of(items: impl IntoIterator<Item = Value>) -> Outcome<Rc<Self>> {
        let set = Self::new();
        for item in items {
            limits::step()?;
            set.insert(item, Value::None)?;
        }
        Ok(set)
    }

    pub fn copy(&self) -> Rc<Self> {
        Self::from_table(self.kind.clone(), self.table.borrow().clone())
    }

    pub fn len(&self) -> usize {
        self.table.borrow().live
    }

    fn locate(&self, key: &Value) -> Outcome<(u64, Option<usize>)> {
        let hash = compare::hash(key)?;
        Ok((hash, self.table.borrow().find(hash, |held| compare::same_or_equal(held, key))?))
    }

    pub fn get(&self, key: &Value) -> Outcome<Option<Value>> {
        let (_, bucket) = self.locate(key)?;
        let table = self.table.borrow();
        Ok(bucket
            .and_then(|at| table.entries[table.buckets[at] as usize].as_ref())
            .map(|entry| entry.value.clone()))
    }

    pub fn contains(&self, key: &Value) -> Outcome<bool> {
        Ok(self.locate(key)?.1.is_some())
    }

    pub fn insert(&self, key: Value, value: Value) -> Outcome<()> {
        let (hash, bucket) = self.locate(&key)?;
        self.put(bucket, Entry { hash, key, value });
        Ok(())
    }

    /// Unlike other keys, text cannot fail to hash or compare.
    pub fn insert_text(&self, key: String, value: Value) {
        let hash = compare::hash_text(&key);
        let is_key = |held: &Value| Ok::<_, std::convert::Infallible>(held.as_str() == Some(&key));
        let Ok(bucket) = self.table.borrow().find(hash, is_key);
        self.put(bucket, Entry { hash, key: key.into(), value });
    }

    fn put(&self, bucket: Option<usize>, entry: Entry) {
        let table = &mut *self.table.borrow_mut();
        if let Some(Some(held)) = bucket.map(|at| &mut table.entries[table.buckets[at] as usize]) {
            held.value = entry.value;
            return;
        }
        if 3 * (table.occupied_buckets + 1) > 2 * table.buckets.len() {
            table.rebuild();
        }
        table.link(entry.hash, table.entries.len());
        table.entries.push(Some(entry));
        table.live += 1;
        self.charge.set(table.bytes());
    }

    pub fn remove(&self, key: &Value) -> Outcome<Option<Value>> {
        let (_, Some(bucket)) = self.locate(key)? else { return Ok(None) };
        let table = &mut *self.table.borrow_mut();
        let entry =
            table.entries[std::mem::replace(&mut table.buckets[bucket], REMOVED) as usize].take();
        table.live -= 1;
        while let Some(None) = table.entries.last() {
            table.entries.pop();
        }
        table.first = table.first.min(table.entries.len());
        while let Some(None) = table.entries.get(table.first) {
            table.first += 1;
        }
        Ok(entry.map(|entry| entry.value))
    }

    pub fn update(&self, other: &Self) -> Outcome<()> {
        other
            .pairs()
            .into_iter()
            .try_for_each(|(key, value)| limits::step().and_then(|()| self.insert(key, value)))
    }

    /// Takes on the contents of `other`, which is left empty.
    pub fn replace(&self, other: &Self) {
        let table = other.table.take();
        self.charge.set(table.bytes());
        self.table.replace(table);
    }

    pub fn last_key(&self) -> Option<Value> {
        Some(self.table.borrow().entries.last()?.as_ref()?.key.clone())
    }

    /// The first entry at or after `position`, which is moved past it.
    pub fn next_from(&self, position: &mut usize, part: Part) -> Option<Value> {
        let table = self.table.borrow();
        let (at, entry) = ((*position).max(table.first)..table.entries.len())
            .find_map(|at| Some((at, table.entries[at].as_ref()?)))?;
        *position = at + 1;
        Some(part.of(entry))
    }

    pub fn collect(&self, part: Part) -> Vec<Value> {
        self.table.borrow().entries.iter().flatten().map(|entry| part.of(entry)).collect()
    }

    pub fn pairs(&self) -> Vec<(Value, Value)> {
        self.table
            .borrow()
            .entries
            .iter()
            .flatten()
            .map(|entry| (entry.key.clone(), entry.value.clone()))
            .collect()
    }
}

impl Drop for Dict {
    fn drop(&mut self) {
        limits::release((self.table.take(), std::mem::take(&mut self.kind)));
    }
}
