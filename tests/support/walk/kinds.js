// The kinds of goal that a walk can take. `approves` is the stop at which a maintainer has to approve.
const FIXED_CART = `export const total = (items) => items.reduce((sum, item) => sum + item.price * item.quantity, 0);
export const discounted = (amount, percent) => amount - (amount * percent) / 100;
`;

export const KINDS = {
  'a plain goal': { command: '/goal Fix the cart' },
  'a parallel goal': { command: '/goal Fix the cart\nParallel: 2', approves: 'plan_ready', isParallel: true },
  'a drafted goal': { command: '/goal draft Fix the cart', approves: 'draft_ready' },
  'a followed plan': {
    command: '/goal follow plan.md',
    files: { 'plan.md': '# The cart\n\n- [ ] Count quantities\n- [ ] Take off percentages\n' },
  },
  'a ratchet': {
    command: '/goal Shrink it\nMetric: `sh bench/run.sh` size lowest',
    files: { 'src/cart.js': FIXED_CART, 'src/size': '1000\n', 'bench/run.sh': 'echo "size $(cat src/size)"\n' },
    isRatchet: true,
  },
  "a goal on a person's pull request": { command: '/goal Fix the cart', isAdopted: true },
  'a question': { command: '/goal Why is the total wrong?' },
};
