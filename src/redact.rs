//! Finds a secret in a text that repeats it, as it is or escaped for JSON or a URL.

use crate::json;

/// Adds the spellings to look for. Longest come first, so that a secret within another leaves no rest.
pub(crate) fn learn(secret: &str, spellings: &mut Vec<String>) {
    let quoted = json::text(&secret);
    let escaped = quoted.get(1..quoted.len() - 1).unwrap_or_default();
    for spelling in [escaped.into(), secret.replace(' ', "+"), unescaped(secret), secret.into()] {
        let at = spellings.partition_point(|known| known.len() >= spelling.len());
        if !spelling.is_empty() && !spellings.contains(&spelling) {
            spellings.insert(at, spelling);
        }
    }
}

/// Puts `mask` in the place of each spelling.
pub(crate) fn mask(text: &str, spellings: &[String], mask: &str) -> String {
    // Piece by piece, so that no secret is looked for within a mask.
    let mut pieces = vec![text];
    for spelling in spellings {
        let mut rest = Vec::new();
        for piece in pieces.into_iter().flat_map(|piece| piece.split(spelling.as_str())) {
            split_escaped(piece, spelling, &mut rest);
        }
        pieces = rest;
    }
    pieces.join(mask)
}

/// Like `split`, where any of the secret's characters may be escaped.
fn split_escaped<'a>(text: &'a str, secret: &str, pieces: &mut Vec<&'a str>) {
    if !text.bytes().any(|byte| matches!(byte, b'%' | b'\\')) {
        return pieces.push(text);
    }
    let (mut letters, mut plain_at, mut at) = (letters(text), 0, 0);
    // From a place in the plain text to that in `text`. It only goes forward.
    let mut origin = |place: usize| {
        while plain_at < place
            && let Some((letter, length)) = letters.next()
        {
            (plain_at, at) = (plain_at + letter.len_utf8(), at + length);
        }
        at
    };
    let mut start = 0;
    for piece in unescaped(text).split(secret) {
        pieces.extend(text.get(origin(start)..origin(start + piece.len())));
        start += piece.len() + secret.len();
    }
}

/// The text with its escapes resolved.
fn unescaped(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    letters(text).for_each(|(letter, _)| plain.push(letter));
    plain
}

/// Each character that the text means, and how many bytes spell it.
fn letters(mut rest: &str) -> impl Iterator<Item = (char, usize)> {
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let escape = match first {
            '%' => percent_escape(rest),
            '\\' => json_escape(rest),
            _ => None,
        };
        let (letter, length) = escape.unwrap_or((first, first.len_utf8()));
        rest = rest.get(length..)?;
        Some((letter, length))
    })
}

fn percent_escape(text: &str) -> Option<(char, usize)> {
    let mut bytes = Vec::new();
    for end in [3, 6, 9, 12] {
        bytes.push(u8::from_str_radix(text.get(end - 3..end)?.strip_prefix('%')?, 16).ok()?);
        if let Ok(decoded) = str::from_utf8(&bytes) {
            return Some((decoded.chars().next()?, end));
        }
    }
    None
}

fn json_escape(text: &str) -> Option<(char, usize)> {
    let length = match text.as_bytes() {
        [_, b'u', b'd' | b'D', b'8'..=u8::MAX, ..] => 12,
        [_, b'u', ..] => 6,
        _ => 2,
    };
    let decoded = json::parse(&format!("\"{}\"", text.get(..length)?)).ok()?;
    let mut characters = decoded.as_str()?.chars();
    Some((characters.next()?, length)).filter(|_| characters.next().is_none())
}
