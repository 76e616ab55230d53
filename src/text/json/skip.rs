//! Stepping over the bytes of JSON text. Nothing here checks them.

#[inline]
pub fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while matches!(bytes.get(at), Some(b' ' | b'\n' | b'\r' | b'\t')) {
        at += 1;
    }
    at
}

/// The next quote, backslash or control character, looking at eight bytes at a time.
#[inline]
pub fn string_stop(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*chunk);
        // Flipping one bit makes a quote the byte right above the control characters.
        let quote_or_control = (word ^ (ONES * 0x02)).wrapping_sub(ONES * 0x21);
        let backslash = (word ^ (ONES * 0x5c)).wrapping_sub(ONES);
        // The first such byte borrows, which sets its top bit. Later bytes may be marked wrongly.
        let hits = (quote_or_control | backslash) & !word & (ONES << 7);
        if hits != 0 {
            return at + hits.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while bytes
        .get(at)
        .is_some_and(|byte| !matches!(byte, b'"' | b'\\' | ..0x20))
    {
        at += 1;
    }
    at
}

#[inline(always)]
fn string_end(bytes: &[u8], open: usize) -> usize {
    let mut at = string_stop(bytes, open + 1);
    while bytes.get(at) == Some(&b'\\') {
        at = string_stop(bytes, at + 2);
    }
    at + 1
}

/// The offset after the value at `start`, which the scanner must have accepted.
#[inline]
pub fn value_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start;
    match bytes.get(start) {
        Some(b'"') => return string_end(bytes, start),
        Some(b'{' | b'[') => return container_end(bytes, start),
        _ => {}
    }
    while !matches!(bytes.get(at), None | Some(b'}' | b']' | b',' | ..=b' ')) {
        at += 1;
    }
    at
}

fn container_end(bytes: &[u8], open: usize) -> usize {
    let (mut at, mut depth) = (open + 1, 1_usize);
    while let Some(byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'"' => at = string_end(bytes, at - 1),
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => break,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    at
}
