//! Puts things after what they depend on.

/// Every index of `needs`, each after those that it lists. Where that would close a circle,
/// `circle(needer, needed)` is told, and the need is ignored.
pub fn dependencies_first(
    needs: &[Vec<usize>],
    mut circle: impl FnMut(usize, usize),
) -> Vec<usize> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        New,
        Open,
        Done,
    }

    let (mut states, mut order) = (vec![State::New; needs.len()], Vec::new());
    // A chain may be as long as the file, so this keeps its own stack.
    let mut stack = Vec::new();
    for root in 0..needs.len() {
        if states[root] == State::New {
            states[root] = State::Open;
            stack.push((root, needs[root].iter()));
        }
        while let Some((item, rest)) = stack.last_mut() {
            let item = *item;
            match rest.next() {
                Some(&needed) if states[needed] == State::New => {
                    states[needed] = State::Open;
                    stack.push((needed, needs[needed].iter()));
                }
                Some(&needed) if states[needed] == State::Open => circle(item, needed),
                Some(_) => {}
                None => {
                    states[item] = State::Done;
                    order.push(item);
                    stack.pop();
                }
            }
        }
    }
    order
}
