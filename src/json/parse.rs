//! From text to a [`Value`], by RFC 8259.

use super::{Number, Object, Value};

/// How deep any document may nest. It bounds every recursion, so the stack cannot overflow.
const MAX_DEPTH: usize = 256;

/// Parses JSON text. A leading byte order mark is skipped, and half of a surrogate pair, as left
/// by slicing an emoji, becomes U+FFFD. Of a repeated key, the last value counts.
pub(crate) fn parse(text: &str) -> Result<Value, String> {
    let mut parser =
        Parser { text: text.strip_prefix('\u{feff}').unwrap_or(text), at: 0, is_too_deep: false };
    match parser.value(0) {
        Some(value) if parser.next_token().is_none() => Ok(value),
        _ if parser.is_too_deep => Err(format!("nested more than {MAX_DEPTH} levels deep")),
        _ if parser.peek().is_none() => Err("it ends too early".into()),
        _ => Err(format!("unexpected character at byte {}", parser.at)),
    }
}

/// Each method gives `None` with `at` on what it could not take.
struct Parser<'a> {
    text: &'a str,
    at: usize,
    is_too_deep: bool,
}

impl<'a> Parser<'a> {
    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let is_there = self.peek() == Some(byte);
        self.at += usize::from(is_there);
        is_there
    }

    fn next_token(&mut self) -> Option<u8> {
        while let b' ' | b'\t' | b'\n' | b'\r' = self.peek()? {
            self.at += 1;
        }
        self.peek()
    }

    fn eat_token(&mut self, byte: u8) -> Option<()> {
        self.next_token()?;
        self.eat(byte).then_some(())
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        match self.next_token()? {
            b'[' | b'{' if depth == MAX_DEPTH => {
                self.is_too_deep = true;
                None
            }
            b'[' => {
                let mut items = Vec::new();
                while self.has_more(items.is_empty(), b']')? {
                    items.push(self.value(depth + 1)?);
                }
                items.shrink_to_fit();
                Some(Value::Array(items))
            }
            b'{' => {
                let mut members = Object::new();
                while self.has_more(members.is_empty(), b'}')? {
                    let key = self.string()?;
                    self.eat_token(b':')?;
                    members.insert(key, self.value(depth + 1)?);
                }
                members.shrink_to_fit();
                Some(Value::Object(members))
            }
            b'"' => self.string().map(Value::String),
            b't' => self.word("true", Value::Bool(true)),
            b'f' => self.word("false", Value::Bool(false)),
            b'n' => self.word("null", Value::Null),
            _ => self.number(),
        }
    }

    /// Passes the bracket or comma before an item, or the bracket after the last.
    fn has_more(&mut self, is_first: bool, closing: u8) -> Option<bool> {
        self.at += usize::from(is_first);
        if self.eat_token(closing).is_some() {
            return Some(false);
        }
        (is_first || self.eat(b',')).then_some(true)
    }

    fn word(&mut self, word: &str, value: Value) -> Option<Value> {
        word.bytes().all(|byte| self.eat(byte)).then_some(value)
    }

    fn number(&mut self) -> Option<Value> {
        let start = self.at;
        self.eat(b'-');
        if !self.eat(b'0') {
            self.digits()?;
        }
        if self.eat(b'.') {
            self.digits()?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            let _ = self.eat(b'+') || self.eat(b'-');
            self.digits()?;
        }
        Some(Value::Number(Number(self.text.get(start..self.at)?.into())))
    }

    fn digits(&mut self) -> Option<()> {
        let count = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        (count > 0).then_some(())
    }

    fn string(&mut self) -> Option<String> {
        self.eat_token(b'"')?;
        let mut string = self.plain_text()?.to_owned();
        if self.peek() == Some(b'\\') {
            string.reserve_exact(self.rest_of_string());
        }
        while !self.eat(b'"') {
            self.eat(b'\\').then_some(())?;
            string.push(self.escape()?);
            string.push_str(self.plain_text()?);
        }
        Some(string)
    }

    /// How many bytes the string has yet to gain, or a few more.
    fn rest_of_string(&self) -> usize {
        let (mut rest, mut length) = (self.rest(), 0);
        loop {
            (rest, length) = match rest {
                [] | [b'"', ..] => return length,
                [b'\\', b'u', b'0', b'0', b'0'..=b'7', _, rest @ ..] => (rest, length + 1),
                [b'\\', b'u', _, _, _, _, rest @ ..] => (rest, length + 3),
                [b'\\', _, rest @ ..] | [_, rest @ ..] => (rest, length + 1),
            };
        }
    }

    fn plain_text(&mut self) -> Option<&'a str> {
        let start = self.at;
        self.at += super::ser::unescaped_len(self.rest());
        self.text.get(start..self.at)
    }

    fn escape(&mut self) -> Option<char> {
        let letter = match self.peek()? {
            b'u' => return self.code_point(),
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            itself @ (b'"' | b'\\' | b'/') => itself.into(),
            _ => return None,
        };
        self.at += 1;
        Some(letter)
    }

    fn code_point(&mut self) -> Option<char> {
        let mut code = self.code_unit()?;
        let after = self.at;
        if (0xD800..0xDC00).contains(&code) && self.eat(b'\\') {
            match self.code_unit() {
                Some(low @ 0xDC00..0xE000) => {
                    code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00)
                }
                _ => self.at = after,
            }
        }
        Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn code_unit(&mut self) -> Option<u32> {
        self.eat(b'u').then_some(())?;
        (0..4).try_fold(0, |unit, _| {
            let digit = char::from(self.peek()?).to_digit(16)?;
            self.at += 1;
            Some(unit * 16 + digit)
        })
    }
}
