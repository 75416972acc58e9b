//! Ledger keys made from what an action is about.

use data_encoding::HEXLOWER;

/// Each part is given as Python's `str` prints it. Case and runs of whitespace make no difference.
pub fn fingerprint<S: AsRef<str>>(parts: &[S]) -> String {
    let is_space = |c: char| c.is_whitespace() || ('\x1C'..='\x1F').contains(&c);
    let plain = |part: &S| part.as_ref().split(is_space).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    short_digest(&parts.iter().map(|part| plain(part).to_lowercase()).collect::<Vec<_>>().join("\n"))
}

/// The first 16 hex digits of the SHA-256.
pub(super) fn short_digest(text: &str) -> String {
    HEXLOWER.encode(&sha256(text.as_bytes())[..8])
}

/// FIPS 180-4. Written out because ring is only there in builds with TLS.
fn sha256(message: &[u8]) -> Vec<u8> {
    let primes = || (2..).filter(|n: &u32| (2..*n).all(|divisor| !n.is_multiple_of(divisor))).map(f64::from);
    let fraction = |root: f64| (root.fract() * 4_294_967_296.0) as u32;
    static ROUNDS: std::sync::OnceLock<Vec<u32>> = std::sync::OnceLock::new();
    let rounds = ROUNDS.get_or_init(|| primes().take(64).map(f64::cbrt).map(fraction).collect());
    let mut state = [0; 8];
    state.iter_mut().zip(primes()).for_each(|(word, prime)| *word = fraction(prime.sqrt()));

    let mut padded = [message, &[0x80]].concat();
    padded.resize((padded.len() + 8).next_multiple_of(64) - 8, 0);
    padded.extend((message.len() as u64 * 8).to_be_bytes());
    let sum = |words: &[u32]| words.iter().fold(0, |sum: u32, word| sum.wrapping_add(*word));
    for block in padded.chunks(64) {
        let mut words: Vec<u32> = block.as_chunks().0.iter().copied().map(u32::from_be_bytes).collect();
        for i in 16..64 {
            let mix = |word: u32, [a, b, c]: [u32; 3]| word.rotate_right(a) ^ word.rotate_right(b) ^ (word >> c);
            let mixed = [mix(words[i - 15], [7, 18, 3]), mix(words[i - 2], [17, 19, 10])];
            words.push(sum(&[words[i - 16], words[i - 7], mixed[0], mixed[1]]));
        }
        let mixed = words.iter().zip(rounds).fold(state, |[a, b, c, d, e, f, g, h], (word, round)| {
            let mix = |word: u32, by: [u32; 3]| by.iter().fold(0, |bits, by| bits ^ word.rotate_right(*by));
            let first = sum(&[h, mix(e, [6, 11, 25]), (e & f) ^ (!e & g), *round, *word]);
            let second = sum(&[mix(a, [2, 13, 22]), (a & b) ^ (a & c) ^ (b & c)]);
            [sum(&[first, second]), a, b, c, sum(&[d, first]), e, f, g]
        });
        state.iter_mut().zip(mixed).for_each(|(word, mixed)| *word = word.wrapping_add(mixed));
    }
    state.iter().flat_map(|word| word.to_be_bytes()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fingerprints_are_the_python_tools() {
        assert_eq!(fingerprint(&["No1", "  Hello   WORLD\n", "2026-01-05"]), "efe56699ad251c85");
        assert_eq!(fingerprint(&["shop-a", "가을  신상", "42", "True", "None", "1.0"]), "e3da0f1ecbd62c24");
        assert_eq!(fingerprint(&["a\u{1C}\u{A0}\u{3000}b\u{85}"]), fingerprint(&["A B"]));
        assert_ne!(fingerprint(&["a", "b"]), fingerprint(&["a b"]));
    }

    /// The expected value is Python's `sha256(b"".join(sha256(b"a" * n).digest() for n in range(200)))`.
    #[test]
    fn every_padding_length_hashes_as_hashlib_does() {
        let digests: Vec<u8> = (0..200).flat_map(|length| sha256(&vec![b'a'; length])).collect();
        assert_eq!(
            HEXLOWER.encode(&sha256(&digests)),
            "752c007f38611cfbf5fa42cb1cea3d8e086491c844d0cc4defd632cb81423506"
        );
    }
}
