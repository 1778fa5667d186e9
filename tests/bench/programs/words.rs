// An iterator-heavy workload. Usage: words SECONDS

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

fn sentences(seed: u64) -> Vec<String> {
    let numbers = std::iter::successors(Some(seed), |n| Some(n.wrapping_mul(6364136223846793005).wrapping_add(1)));
    let words: Vec<String> = numbers.take(20_000).map(|n| format!("{:x}", n >> 54)).collect();
    words.chunks(12).map(|chunk| chunk.join(" ")).collect()
}

fn index(lines: &[String]) -> BTreeMap<usize, Vec<String>> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    lines.iter().flat_map(|line| line.split_whitespace()).for_each(|word| *counts.entry(word).or_default() += 1);
    let mut by_count: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for (word, count) in counts {
        by_count.entry(count).or_default().push(word.to_uppercase());
    }
    by_count.values_mut().for_each(|words| words.sort());
    by_count
}

fn main() {
    let seconds = std::env::args().nth(1).unwrap().parse().unwrap();
    let end = Instant::now() + Duration::from_secs_f64(seconds);
    let rounds = (1..).take_while(|_| Instant::now() < end);
    println!("{}", rounds.map(|seed| index(&sentences(seed)).len()).sum::<usize>());
}
