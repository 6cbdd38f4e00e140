//! The formats that are asserted. Each test gives `Some` for text that is well formed.

type Test = fn(&[u8]) -> Option<()>;

/// A format's test and its message. Any other format is an annotation.
pub(super) fn named(name: &str) -> Option<(Test, &'static str)> {
    Some(match name {
        "date" => (date, "must be a date, such as 2030-01-31"),
        "time" => (time, "must be a time with an offset, such as 09:30:00Z"),
        "date-time" => (date_time, "must be a date and time, such as 2030-01-31T09:30:00Z"),
        "email" => (email, "must be an email address"),
        "uri" => (uri, "must be a URI, such as https://example.com/"),
        "uuid" => (uuid, "must be a UUID"),
        _ => return None,
    })
}

fn ensure(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// The value of some decimal digits, if it is at most `most`.
fn number(digits: &[u8], most: u32) -> Option<u32> {
    ensure(!digits.is_empty())?;
    digits.iter().try_fold(0, |sum, digit| {
        Some(sum * 10 + char::from(*digit).to_digit(10)?).filter(|sum| *sum <= most)
    })
}

/// The same, without leading zeros.
pub(super) fn whole(digits: &[u8], most: u32) -> Option<u32> {
    number(digits, most).filter(|_| !matches!(digits, [b'0', _, ..]))
}

/// What lies before and after the first `separator`.
fn cut(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let at = text.iter().position(|byte| *byte == separator)?;
    Some((text.get(..at)?, text.get(at + 1..)?))
}

/// How many parts `separator` divides the text into, if `is_part` holds for each.
fn parts(text: &[u8], separator: u8, is_part: fn(&[u8]) -> bool) -> Option<usize> {
    text.split(|byte| *byte == separator).try_fold(0, |n, part| is_part(part).then_some(n + 1))
}

fn is_made_of(text: &[u8], punctuation: &[u8]) -> bool {
    text.iter().all(|byte| byte.is_ascii_alphanumeric() || punctuation.contains(byte))
}

/// RFC 3339 `full-date`.
fn date(text: &[u8]) -> Option<()> {
    let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = text else { return None };
    let year = number(&[y1, y2, y3, y4], 9999)?;
    let days = match number(&[m1, m2], 12)? {
        0 => return None,
        2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    ensure(number(&[d1, d2], days)? > 0)
}

/// The minutes in `hh:mm`.
fn minutes(text: &[u8]) -> Option<u32> {
    let &[h1, h2, b':', m1, m2] = text else { return None };
    Some(number(&[h1, h2], 23)? * 60 + number(&[m1, m2], 59)?)
}

/// RFC 3339 `full-time`.
fn time(text: &[u8]) -> Option<()> {
    const DAY: u32 = 24 * 60;
    let (clock, &[b':', s1, s2, ref rest @ ..]) = text.split_at_checked(5)? else { return None };
    let zone = match rest {
        [b'.', fraction @ ..] => {
            let length = fraction.iter().take_while(|byte| byte.is_ascii_digit()).count();
            fraction.get(length..).filter(|_| length > 0)?
        }
        _ => rest,
    };
    let to_utc = match zone {
        [b'Z' | b'z'] => 0,
        [b'+', offset @ ..] => DAY - minutes(offset)?,
        [b'-', offset @ ..] => minutes(offset)?,
        _ => return None,
    };
    // A leap second can only end a day in UTC.
    let is_last_minute = (minutes(clock)? + to_utc) % DAY == DAY - 1;
    number(&[s1, s2], 59 + u32::from(is_last_minute)).map(drop)
}

fn date_time(text: &[u8]) -> Option<()> {
    let (day, [b'T' | b't', clock @ ..]) = text.split_at_checked(10)? else { return None };
    date(day).and(time(clock))
}

fn uuid(text: &[u8]) -> Option<()> {
    let is_right = |(at, byte): (usize, &u8)| match at {
        8 | 13 | 18 | 23 => *byte == b'-',
        _ => byte.is_ascii_hexdigit(),
    };
    ensure(text.len() == 36 && text.iter().enumerate().all(is_right))
}

fn is_ipv4(text: &[u8]) -> bool {
    parts(text, b'.', |octet| whole(octet, 255).is_some()) == Some(4)
}

fn ipv6(text: &[u8]) -> Option<()> {
    let groups = |text: &[u8], may_end_in_ipv4: bool| {
        let is_group =
            |part: &[u8]| matches!(part.len(), 1..=4) && part.iter().all(u8::is_ascii_hexdigit);
        let mut count = 0;
        for part in text.rsplit(|byte| *byte == b':').filter(|_| !text.is_empty()) {
            let is_tail = may_end_in_ipv4 && count == 0 && is_ipv4(part);
            count += if is_tail { 2 } else { is_group(part).then_some(1)? };
        }
        Some(count)
    };
    match text.windows(2).position(|pair| pair == b"::") {
        Some(gap) => {
            ensure(groups(text.get(..gap)?, false)? + groups(text.get(gap + 2..)?, true)? < 8)
        }
        None => ensure(groups(text, true)? == 8),
    }
}

/// RFC 5321 `Mailbox`.
fn email(text: &[u8]) -> Option<()> {
    let at = text.iter().rposition(|byte| *byte == b'@')?;
    match text.get(..at)? {
        [b'"', quoted @ .., b'"'] => {
            let is_escaping = quoted.iter().try_fold(false, |is_escaped, byte| {
                ensure(matches!(byte, b' '..=b'~') && (is_escaped || *byte != b'"'))?;
                Some(!is_escaped && *byte == b'\\')
            })?;
            ensure(!is_escaping)?;
        }
        local => {
            parts(local, b'.', |atom| {
                !atom.is_empty() && is_made_of(atom, b"!#$%&'*+-/=?^_`{|}~")
            })?;
        }
    }
    let is_label = |label: &[u8]| {
        !matches!(label, [] | [b'-', ..] | [.., b'-'])
            && label.len() < 64
            && is_made_of(label, b"-")
    };
    match text.get(at + 1..)? {
        [b'[', literal @ .., b']'] => {
            literal.strip_prefix(b"IPv6:").map_or(ensure(is_ipv4(literal)), ipv6)
        }
        domain => parts(domain, b'.', is_label).map(drop),
    }
}

/// RFC 3986 `URI`.
fn uri(text: &[u8]) -> Option<()> {
    let (scheme, mut rest) = cut(text, b':')?;
    ensure(scheme.first()?.is_ascii_alphabetic() && is_made_of(scheme, b"+-."))?;
    if let [b'/', b'/', tail @ ..] = rest {
        let length = tail.iter().take_while(|byte| !b"/?#".contains(byte)).count();
        authority(tail.get(..length)?)?;
        rest = tail.get(length..)?;
    }
    let (path_and_query, fragment) = cut(rest, b'#').unwrap_or((rest, b""));
    component(path_and_query).and(component(fragment))
}

fn authority(text: &[u8]) -> Option<()> {
    let (user, address) = cut(text, b'@').unwrap_or((b"", text));
    let port = if let [b'[', tail @ ..] = address {
        let (host, port) = cut(tail, b']')?;
        ipv6(host)?;
        if port.is_empty() { port } else { port.strip_prefix(b":")? }
    } else {
        let (host, port) = cut(address, b':').unwrap_or((address, b""));
        component(host).and(ensure(!host.contains(&b'@')))?;
        port
    };
    component(user).and(ensure(port.iter().all(u8::is_ascii_digit)))
}

/// Text in which every character is allowed in a URI or percent-encoded.
fn component(text: &[u8]) -> Option<()> {
    let is_escape =
        |tail: &[u8]| tail.iter().take(2).filter(|b| b.is_ascii_hexdigit()).count() == 2;
    let escapes_are_whole = text.split(|byte| *byte == b'%').skip(1).all(is_escape);
    ensure(escapes_are_whole && is_made_of(text, b"-._~!$&'()*+,;=:@/?%"))
}
