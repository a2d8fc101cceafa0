//! The text of an instance's name, such as `/Script/game.Weighted<ObjectPtr</Script/game.Item>>`.

fn ends_word(letter: char) -> bool {
    letter.is_whitespace() || "<>()[],;".contains(letter)
}

/// The name or path before any arguments.
pub(crate) fn head(text: &str) -> &str {
    text.split_once('<').map_or(text, |(head, _)| head.trim_end())
}

/// The words, and each letter between them.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = text.find(ends_word).unwrap_or(text.len()).max(text.chars().next()?.len_utf8());
        let piece;
        (piece, text) = text.split_at(end);
        Some(piece)
    })
}

/// The words and the punctuation that tell one type from another.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).filter(|piece| !piece.trim().is_empty() && *piece != "dyn")
}

/// `text` with each word replaced.
pub(crate) fn map_words(text: &str, map: &dyn Fn(&str) -> String) -> String {
    pieces(text).map(|it| if it.starts_with(ends_word) { it.to_owned() } else { map(it) }).collect()
}
