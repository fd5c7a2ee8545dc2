// The table's place in the picture, as referee/table/geometry.py has it, so that an outline can follow a finger.
// Table coordinates run from [0, 0] at the north-west corner to [1, 1] at the south-east one.

export const SEATS = ["north", "east", "south", "west"];
export const CORNERS = [[0, 0], [1, 0], [1, 1], [0, 1]];
export const EDGE_MIDDLES = [[0.5, 0], [1, 0.5], [0.5, 1], [0, 0.5]];
const PIECES = 16; // of an edge, which a wide lens bends

// The map between table coordinates and pixels, given the pixels of four `anchors` on the table.
export function plane(table, anchors = CORNERS, pixels = table.corners) {
  const middle = table.picture.map((side) => side / 2);
  const radius = Math.hypot(...middle);
  const bend = (point, factor) => {
    const [x, y] = [point[0] - middle[0], point[1] - middle[1]];
    const scale = factor((table.distortion * (x * x + y * y)) / (radius * radius));
    return [middle[0] + x * scale, middle[1] + y * scale];
  };
  const undistort = (point) => bend(point, (k) => 1 / Math.max(1 - k, 0.1));
  const distort = (point) => bend(point, (k) => 2 / (1 + Math.sqrt(1 + 4 * k)));
  const forward = product(fromSquare(pixels.map(undistort)), adjugate(fromSquare(anchors)));
  const backward = adjugate(forward);
  return {
    toPicture: (point) => distort(project(forward, point)),
    toTable: (pixel) => project(backward, undistort(pixel)),
  };
}

export function isClockwiseAndConvex(points) {
  return points.every(([ax, ay], at) => {
    const [[bx, by], [cx, cy]] = [points[(at + 1) % 4], points[(at + 2) % 4]];
    return (bx - ax) * (cy - by) - (by - ay) * (cx - bx) > 0;
  });
}

// The same outline, with its corners numbered so that each lies as nearly as it can in the direction of the one in
// `before`. A rectangle can be numbered in four ways, and the square round a circle can be turned by any angle.
export function aligned(table, before, ways = table.shape === "round" ? 120 : 4) {
  const { toPicture } = plane(table);
  const directions = (points) => {
    const [x, y] = [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / 4);
    return points.map((point) => Math.atan2(point[1] - y, point[0] - x));
  };
  const wanted = directions(before);
  const agreement = (corners) => directions(corners).reduce((sum, angle, at) => sum + Math.cos(angle - wanted[at]), 0);
  const numberings = Array.from({ length: ways }, (_, way) => {
    const [cos, sin] = [Math.cos, Math.sin].map((of) => of((2 * Math.PI * way) / ways));
    return CORNERS.map(([x, y]) => toPicture([0.5 + (x - 0.5) * cos - (y - 0.5) * sin, 0.5 + (x - 0.5) * sin + (y - 0.5) * cos]));
  });
  return numberings.reduce((best, corners) => (agreement(corners) > agreement(best) ? corners : best));
}

// The same table with every seat's name moved one chair clockwise. Nothing moves in the picture.
export function turned(table) {
  const [left, top, right, bottom] = table.centre;
  const renamed = (bySeat, move) =>
    Object.fromEntries(Object.entries(bySeat).map(([seat, at]) => [SEATS[(SEATS.indexOf(seat) + 3) % 4], move(at)]));
  return {
    ...table,
    corners: [...table.corners.slice(1), table.corners[0]],
    centre: [top, 1 - right, bottom, 1 - left],
    heads: renamed(table.heads, (pixel) => pixel),
    places: renamed(table.places, ([x, y]) => [y, 1 - x]),
    size: table.size && [table.size[1], table.size[0]],
  };
}

export function box(left, top, right, bottom) {
  const corners = [[left, top], [right, top], [right, bottom], [left, bottom]];
  return corners.flatMap((from, at) => {
    const to = corners[(at + 1) % 4];
    return Array.from({ length: PIECES }, (_, piece) => from.map((v, axis) => v + ((to[axis] - v) * piece) / PIECES));
  });
}

export function circle() {
  const angles = Array.from({ length: 4 * PIECES }, (_, piece) => (piece * Math.PI) / (2 * PIECES));
  return angles.map((angle) => [0.5 + Math.cos(angle) / 2, 0.5 + Math.sin(angle) / 2]);
}

// The homography from the unit square to four points, in closed form (Heckbert 1989).
function fromSquare([[x0, y0], [x1, y1], [x2, y2], [x3, y3]]) {
  const [sx, sy] = [x0 - x1 + x2 - x3, y0 - y1 + y2 - y3];
  const determinant = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2);
  const g = (sx * (y3 - y2) - (x3 - x2) * sy) / determinant;
  const h = ((x1 - x2) * sy - sx * (y1 - y2)) / determinant;
  return [
    [x1 - x0 + g * x1, x3 - x0 + h * x3, x0],
    [y1 - y0 + g * y1, y3 - y0 + h * y3, y0],
    [g, h, 1],
  ];
}

// The inverse up to scale, which is all that a homography has.
function adjugate(m) {
  const at = (row, column) => m[row % 3][column % 3];
  return m.map((_, i) => m.map((_, j) => at(j + 1, i + 1) * at(j + 2, i + 2) - at(j + 1, i + 2) * at(j + 2, i + 1)));
}

function product(a, b) {
  return a.map((row) => b.map((_, column) => row.reduce((sum, value, k) => sum + value * b[k][column], 0)));
}

function project(matrix, [x, y]) {
  const [u, v, w] = matrix.map((row) => row[0] * x + row[1] * y + row[2]);
  return [u / w, v / w];
}
