//! The bracketed lists in which the server's messages and game logs are written.

/// No message nests deeper.
const MAX_DEPTH: usize = 8;
/// No figure in a message is larger, and none that is read can overflow a sum.
const MAX_NUMBER: f64 = 1e9;

#[derive(Debug)]
pub(crate) enum Item<'t> {
    /// A word, a number, or what stands in quotes.
    Word(&'t str),
    List(Vec<Item<'t>>),
}

impl<'t> Item<'t> {
    /// All the items of a text.
    pub(crate) fn read(mut text: &'t str) -> Option<Vec<Self>> {
        let (mut open, mut items) = (Vec::new(), Vec::new());
        loop {
            text = text.trim_start_matches(|c: char| c.is_ascii_whitespace() || c == '\0');
            let length = match text.bytes().next() {
                None => return open.is_empty().then_some(items),
                Some(b'(') if open.len() == MAX_DEPTH => return None,
                Some(b'(') => {
                    open.push(std::mem::take(&mut items));
                    1
                }
                Some(b')') => {
                    let list = std::mem::replace(&mut items, open.pop()?);
                    items.push(Self::List(list));
                    1
                }
                Some(b'"') => {
                    let (quoted, _) = text[1..].split_once('"')?;
                    items.push(Self::Word(quoted));
                    quoted.len() + 2
                }
                Some(_) => {
                    let is_end = |byte: u8| byte.is_ascii_whitespace() || b"()\0".contains(&byte);
                    let length = text.bytes().position(is_end).unwrap_or(text.len());
                    items.push(Self::Word(&text[..length]));
                    length
                }
            };
            text = &text[length..];
        }
    }

    pub(crate) fn word(&self) -> Option<&'t str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    pub(crate) fn number(&self) -> Option<f64> {
        self.word()?.parse().ok().filter(|number: &f64| number.abs() <= MAX_NUMBER)
    }

    pub(crate) fn count(&self) -> Option<u32> {
        self.word()?.parse().ok().filter(|&count| f64::from(count) <= MAX_NUMBER)
    }

    /// A shirt, which is written from 1 and given from 0.
    pub(crate) fn shirt(&self) -> Option<usize> {
        (self.count()? as usize).checked_sub(1).filter(|&shirt| shirt < crate::server::ELEVEN)
    }

    /// A word has none.
    pub(crate) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The word that a list starts with, and the rest of it.
    pub(crate) fn split(&self) -> Option<(&'t str, &[Self])> {
        let (first, rest) = self.items().split_first()?;
        Some((first.word()?, rest))
    }

    /// The rest of the first of some lists that starts with `name`.
    pub(crate) fn field<'i>(items: &'i [Self], name: &str) -> Option<&'i [Self]> {
        items.iter().filter_map(Self::split).find(|field| field.0 == name).map(|field| field.1)
    }

    /// The number that follows `name` in such a list.
    pub(crate) fn figure(items: &[Self], name: &str) -> Option<f64> {
        Self::field(items, name)?.first()?.number()
    }

    /// The numbers that some items start with.
    pub(crate) fn numbers<const N: usize>(items: &[Self]) -> Option<[f64; N]> {
        let mut numbers = [0.0; N];
        for (number, item) in numbers.iter_mut().zip(items.get(..N)?) {
            *number = item.number()?;
        }
        Some(numbers)
    }
}
