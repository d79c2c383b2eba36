// Evaluates the index expressions that the server sends with each grid (see rewrite_core/diagrams/index_maps.py).
function floorDivide(left, right) {
  if (!right) return 0n;
  return left / right - BigInt(left % right !== 0n && left < 0n !== right < 0n);
}

function factor(atom, index) {
  if (typeof atom === "number") return index[atom];
  const [left, right] = [evaluate(atom[1], index), evaluate(atom[2], index)];
  if (atom[0] === "floordiv") return floorDivide(left, right);
  if (atom[0] === "when") return left >= 0n ? right : 0n;
  return left < right ? left : right;
}

export function evaluate(terms, index) {
  let sum = 0n;
  for (const [times, ...atoms] of terms) sum += atoms.reduce((term, atom) => term * factor(atom, index), BigInt(times));
  return sum;
}

export function holds([kind, ...parts], index) {
  if (kind === "all") return parts.every((part) => holds(part, index));
  if (kind === "any") return parts.some((part) => holds(part, index));
  const value = evaluate(parts[0], index);
  return kind === "zero" ? value === 0n : value >= 0n;
}
