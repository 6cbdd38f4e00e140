//! What JSON text would take once parsed, found without building any of it.

/// Reads text in chunks, which may be cut anywhere.
#[derive(Default)]
pub(crate) struct Census {
    /// The length of the text.
    pub(crate) bytes: usize,
    /// About how many values there are within the outermost.
    pub(crate) values: usize,
    /// The bytes of the longest string, with each escape counted as one.
    pub(crate) longest_string: usize,
    string: usize,
    place: Place,
}

#[derive(Clone, Copy, Default)]
enum Place {
    #[default]
    Outside,
    InString,
    AfterBackslash,
    /// With so many hexadecimal digits to come.
    InCode(u8),
}

impl Census {
    pub(crate) fn read(&mut self, chunk: &str) {
        self.bytes = self.bytes.saturating_add(chunk.len());
        for byte in chunk.as_bytes() {
            self.place = match (self.place, byte) {
                (Place::Outside, b'"') => Place::InString,
                (Place::Outside, b'[' | b'{' | b',') => {
                    self.values += 1;
                    Place::Outside
                }
                (Place::Outside, _) => Place::Outside,
                (Place::InString, b'"') => {
                    self.longest_string = self.longest_string.max(std::mem::take(&mut self.string));
                    Place::Outside
                }
                (Place::InString, b'\\') => Place::AfterBackslash,
                (Place::AfterBackslash, b'u') => Place::InCode(4),
                (Place::InCode(digits @ 2..), _) => Place::InCode(digits - 1),
                _ => {
                    self.string += 1;
                    Place::InString
                }
            };
        }
    }
}
