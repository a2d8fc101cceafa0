//! Step times as a picture: `benches/run collector --chart > docs/collector-steps.svg`.

use std::fmt::Write;

pub fn percentile(times: &[f64], fraction: f64) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() as f64 * fraction).ceil() as usize - 1]
}

/// One dot for each step, whose times are in microseconds.
pub fn svg(times: &[f64]) -> String {
    let [median, high, longest] =
        [0.5, 0.99, 1.0].map(|fraction| percentile(times, fraction) / 1000.0);
    let top = (longest * 2.0).ceil().max(3.0) / 2.0;
    let y = |milliseconds: f64| 250.0 - milliseconds / top * 200.0;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 720 290' font-family='sans-serif' \
         font-size='12'>\n<rect width='720' height='290' fill='white'/>\n\
         <text x='60' y='22' font-size='14'>Steps with a budget of 1 ms: median {median:.2} ms, \
         99th percentile {high:.2} ms, longest {longest:.2} ms</text>\n\
         <text x='380' y='276' text-anchor='middle'>{} steps in order, with 10,000 writes before each</text>\n",
        times.len()
    );
    for line in (0..=(top * 2.0) as u32).map(|half| f64::from(half) / 2.0) {
        let y = y(line);
        writeln!(svg, "<path d='M60 {y:.0}H700' stroke='#ddd'/>").unwrap();
        writeln!(svg, "<text x='54' y='{:.0}' text-anchor='end'>{line:.1} ms</text>", y + 4.0)
            .unwrap();
    }
    svg += "<path stroke='#1f6fb2' stroke-width='2.5' stroke-linecap='round' d='";
    for (step, time) in times.iter().enumerate() {
        let x = 60.0 + step as f64 * 640.0 / times.len() as f64;
        write!(svg, "M{x:.1} {:.1}h0", y(time / 1000.0)).unwrap();
    }
    svg + "'/>\n</svg>\n"
}
