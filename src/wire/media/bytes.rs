//! What a file's bytes say of it, read straight from their Base64.

/// Base64 in the standard alphabet, without white space.
#[derive(Clone, Copy)]
pub struct Bytes<'a>(pub &'a str);

/// The types that every reader of images or documents takes, each with its mark and the mark's place.
const MARKS: [(&str, usize, &[u8]); 5] = [
    ("image/png", 0, b"\x89PNG"),
    ("image/jpeg", 0, b"\xff\xd8\xff"),
    ("image/gif", 0, b"GIF8"),
    ("image/webp", 8, b"WEBP"),
    ("application/pdf", 0, b"%PDF-"),
];

pub fn is_common(media_type: &str) -> bool {
    MARKS.iter().any(|(known, ..)| *known == media_type)
}

/// Base64 in the standard alphabet, padded and on one line, unless it is so already.
pub fn standardized(data: &str) -> Option<String> {
    let is_odd = |byte: u8| byte.is_ascii_whitespace() || matches!(byte, b'-' | b'_');
    if data.len().is_multiple_of(4) && !data.bytes().any(is_odd) {
        return None;
    }
    let mut standard = String::with_capacity(data.len() + 3);
    for letter in data.chars().filter(|letter| !letter.is_ascii_whitespace()) {
        standard.push(match letter {
            '-' => '+',
            '_' => '/',
            other => other,
        });
    }
    while !standard.len().is_multiple_of(4) {
        standard.push('=');
    }
    Some(standard)
}

impl Bytes<'_> {
    fn byte(self, at: usize) -> Option<u8> {
        let digit = |at: usize| match *self.0.as_bytes().get(at)? {
            letter @ b'A'..=b'Z' => Some(letter - b'A'),
            letter @ b'a'..=b'z' => Some(letter - b'a' + 26),
            figure @ b'0'..=b'9' => Some(figure - b'0' + 52),
            b'+' => Some(62),
            b'/' => Some(63),
            _ => None,
        };
        let (first, place) = (at / 3 * 4 + at % 3, at % 3);
        Some((digit(first)? << (2 + 2 * place)) | (digit(first + 1)? >> (4 - 2 * place)))
    }

    /// The number whose bytes are at these places, the most significant first.
    fn number(self, places: &[usize]) -> Option<usize> {
        places.iter().try_fold(0, |sum, at| Some((sum << 8) | usize::from(self.byte(*at)?)))
    }

    /// The content, if it is UTF-8.
    pub fn text(self) -> Option<String> {
        let bytes: Vec<u8> = (0..).map_while(|at| self.byte(at)).collect();
        let digits = self.0.trim_end_matches('=').len();
        let is_whole = bytes.len() == digits - digits.div_ceil(4);
        String::from_utf8(bytes).ok().filter(|_| is_whole)
    }

    /// The type, if it is a common one.
    pub fn media_type(self) -> Option<&'static str> {
        let has = |from: usize, mark: &[u8]| {
            mark.iter().zip(from..).all(|(byte, at)| self.byte(at) == Some(*byte))
        };
        MARKS.iter().find(|(_, from, mark)| has(*from, mark)).map(|(media_type, ..)| *media_type)
    }

    /// The longer side of an image, in pixels.
    pub fn longest_side(self) -> Option<usize> {
        let number = |places: &[usize]| self.number(places);
        let (width, height) = match (self.media_type()?, self.byte(15)) {
            ("image/png", _) => (number(&[16, 17, 18, 19])?, number(&[20, 21, 22, 23])?),
            ("image/gif", _) => (number(&[7, 6])?, number(&[9, 8])?),
            ("image/jpeg", _) => {
                let at = self.jpeg_frame()?;
                (number(&[at + 7, at + 8])?, number(&[at + 5, at + 6])?)
            }
            // WebP's three layouts: extended, lossless and lossy.
            ("image/webp", Some(b'X')) => (number(&[26, 25, 24])? + 1, number(&[29, 28, 27])? + 1),
            ("image/webp", Some(b'L')) => {
                let both = number(&[24, 23, 22, 21])?;
                ((both & 0x3fff) + 1, ((both >> 14) & 0x3fff) + 1)
            }
            ("image/webp", _) => (number(&[27, 26])? & 0x3fff, number(&[29, 28])? & 0x3fff),
            _ => return None,
        };
        Some(width.max(height))
    }

    /// Where the segment that holds a JPEG's size begins.
    fn jpeg_frame(self) -> Option<usize> {
        let mut at = 2;
        loop {
            match self.number(&[at, at + 1])?.checked_sub(0xff00)? {
                0xc0..=0xc3 | 0xc5..=0xc7 | 0xc9..=0xcb | 0xcd..=0xcf => return Some(at),
                0xff => at += 1,
                _ => at += 2 + self.number(&[at + 2, at + 3])?,
            }
        }
    }
}
