//! The process-wide table of names.
//!
//! A data table makes one name a row, so adding one must be cheap: it takes one look-up, in a table
//! that can grow without reading any text, and no allocation of its own.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

use foldhash::fast::RandomState;

use super::{NONE, Name, Spelling, fold};

/// The sizes of the blocks that names are cut from.
const TEXT_BLOCK: usize = 16 << 10;
const SPELLING_BLOCK: usize = 256;

/// The hasher of keys that are hashes already.
#[derive(Default)]
struct Unchanged(u64);

impl Hasher for Unchanged {
    fn write(&mut self, _: &[u8]) {
        unreachable!("the keys are `u64`s");
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[derive(Default)]
pub(super) struct Interner {
    /// The first spelling of each name, under the hash of its lower-case form, or if another name
    /// has that, under the next free number.
    first: HashMap<u64, Name, BuildHasherDefault<Unchanged>>,
    /// Spellings that differ from a first one only in case.
    others: foldhash::HashMap<&'static str, Name>,
    seed: RandomState,
    spare_text: &'static mut [u8],
    spare_spellings: &'static mut [Option<Spelling>],
}

impl Interner {
    pub(super) fn new() -> Self {
        let mut interner = Self::default();
        interner.first.insert(interner.hash(NONE.text), Name::NONE);
        interner
    }

    fn hash(&self, text: &str) -> u64 {
        let mut buffer = [0; 64];
        match buffer.get_mut(..text.len()).filter(|_| text.is_ascii()) {
            Some(folded) => {
                folded.copy_from_slice(text.as_bytes());
                folded.make_ascii_lowercase();
                self.seed.hash_one(&*folded)
            }
            None => self.seed.hash_one(fold(text).collect::<String>().as_bytes()),
        }
    }

    /// The first spelling of the name that `text` spells, or else the place for it.
    fn find_first(&self, text: &str, hash: u64) -> Result<Name, u64> {
        if text.is_empty() {
            return Ok(Name::NONE);
        }
        let mut place = hash;
        while let Some(&name) = self.first.get(&place) {
            if name.as_str() == text || name == text {
                return Ok(name);
            }
            place = place.wrapping_add(1);
        }
        Err(place)
    }

    /// The spelling `text` of the name whose first one is `first`.
    fn spelling_of(&self, first: Name, text: &str) -> Option<Name> {
        let is_first = first.as_str() == text || text.is_empty();
        if is_first { Some(first) } else { self.others.get(text).copied() }
    }

    /// The name with exactly this spelling.
    pub(super) fn spelt(&self, text: &str) -> Option<Name> {
        self.spelling_of(self.find_first(text, self.hash(text)).ok()?, text)
    }

    /// The name with this spelling, or else with another that is equal to it.
    pub(super) fn existing(&self, text: &str) -> Option<Name> {
        self.find_first(text, self.hash(text))
            .ok()
            .map(|first| self.spelling_of(first, text).unwrap_or(first))
    }

    pub(super) fn intern(&mut self, text: &str) -> Name {
        self.intern_hashed(text, self.hash(text))
    }

    /// Interns each of `texts`, and stops at the first new one that `may_add` refuses.
    pub(super) fn intern_all(
        &mut self,
        texts: &[&str],
        may_add: &mut dyn FnMut(&str) -> bool,
    ) -> Vec<Name> {
        // A large table misses the cache at each look-up, and in this tight loop the misses overlap.
        let hashes: Vec<u64> = texts.iter().map(|text| self.hash(text)).collect();
        let found: Vec<_> = hashes.iter().map(|hash| self.first.get(hash).copied()).collect();
        let names = texts.iter().zip(hashes).zip(found).map_while(|((&text, hash), found)| {
            let known = found.filter(|name| name.as_str() == text);
            let known = known.or_else(|| self.spelling_of(self.find_first(text, hash).ok()?, text));
            known.or_else(|| may_add(text).then(|| self.intern_hashed(text, hash)))
        });
        names.collect()
    }

    fn intern_hashed(&mut self, text: &str, hash: u64) -> Name {
        match self.find_first(text, hash) {
            Ok(first) => self.spelling_of(first, text).unwrap_or_else(|| {
                let name = self.store(text, first.0.key);
                self.others.insert(name.as_str(), name);
                name
            }),
            Err(place) => {
                let key = u32::try_from(self.first.len()).expect("fewer than 2^32 names");
                let name = self.store(text, key);
                self.first.insert(place, name);
                name
            }
        }
    }

    fn store(&mut self, text: &str, key: u32) -> Name {
        if self.spare_text.len() < text.len() {
            self.spare_text = vec![0; text.len().max(TEXT_BLOCK)].leak();
        }
        if self.spare_spellings.is_empty() {
            let block = std::iter::repeat_with(|| None).take(SPELLING_BLOCK);
            self.spare_spellings = block.collect::<Vec<_>>().leak();
        }
        let bytes = self.spare_text.split_off_mut(..text.len()).expect("room was just made");
        bytes.copy_from_slice(text.as_bytes());
        let text = std::str::from_utf8(bytes).expect("it is a copy of a string");
        let slot = self.spare_spellings.split_off_first_mut().expect("room was just made");
        Name(slot.insert(Spelling { text, key }))
    }
}
