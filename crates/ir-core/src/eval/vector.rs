//! Geometry and linear algebra. Sums of products are rounded step by step, from the first lane on.

use smallvec::SmallVec;

use super::float::rounded;
use super::lane::{IntoLane, Lanes, Numbers, Shape, lanewise};

type Floats = SmallVec<[f64; 16]>;

pub fn floats(values: impl IntoIterator<Item = f64>, shape: Shape) -> Option<Lanes> {
    Some(values.into_iter().map(|value| value.into_lane(shape.bits)).collect())
}

pub fn dot(a: &[f64], b: &[f64], bits: u8) -> f64 {
    let products = a.iter().zip(b).map(|(a, b)| rounded(a * b, bits));
    products.fold(-0.0, |sum, product| rounded(sum + product, bits))
}

pub fn length(a: &[f64], bits: u8) -> f64 {
    match a {
        [only] => only.abs(),
        _ => rounded(libm::sqrt(dot(a, a, bits)), bits),
    }
}

pub fn distance(a: &Numbers, b: &Numbers, shape: Shape) -> Option<Lanes> {
    let (a, b) = (a.floats()?, b.floats()?);
    let difference: Floats = a.iter().zip(b).map(|(a, b)| rounded(a - b, shape.bits)).collect();
    floats([length(&difference, shape.bits)], shape)
}

pub fn cross(a: &Numbers, b: &Numbers, shape: Shape) -> Option<Lanes> {
    let (a, b) = (a.floats()?, b.floats()?);
    let lane = |(i, j): (usize, usize)| dot(&[a[i], -b[i]], &[b[j], a[j]], shape.bits);
    floats([(1, 2), (2, 0), (0, 1)].map(lane), shape)
}

pub fn normalize(a: &Numbers, shape: Shape) -> Option<Lanes> {
    let a = a.floats()?;
    let length = Some(length(&a, shape.bits)).filter(|&length| length > 0.0)?;
    floats(a.iter().map(|lane| lane / length), shape)
}

pub fn face_forward(n: &Numbers, i: &Numbers, reference: &Numbers, shape: Shape) -> Option<Lanes> {
    let facing = dot(&reference.floats()?, &i.floats()?, shape.bits) < 0.0;
    floats(n.floats()?.into_iter().map(|lane| if facing { lane } else { -lane }), shape)
}

pub fn reflect(i: &Numbers, n: &Numbers, shape: Shape) -> Option<Lanes> {
    let (i, n) = (i.floats()?, n.floats()?);
    let twice = 2.0 * dot(&n, &i, shape.bits);
    floats(i.iter().zip(n).map(|(i, n)| i - rounded(twice * n, shape.bits)), shape)
}

pub fn refract(i: &Numbers, n: &Numbers, eta: &Numbers, shape: Shape) -> Option<Lanes> {
    let (i, n, eta) = (i.floats()?, n.floats()?, eta.get::<f64>(0)?);
    let cosine = dot(&n, &i, shape.bits);
    let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
    let bent = |(i, n)| if k < 0.0 { 0.0 } else { eta * i - (eta * cosine + libm::sqrt(k)) * n };
    floats(i.into_iter().zip(n).map(bent), shape)
}

/// Any product of vectors and matrices. A vector is read as the row or column that fits.
pub fn product(a: &Numbers, b: &Numbers, shape: Shape) -> Option<Lanes> {
    let is_row_vector = a.shape.columns == 1 && shape.columns == 1;
    let rows = if is_row_vector { 1 } else { usize::from(a.shape.rows) };
    let (a, b) = (a.floats()?, b.floats()?);
    let inner = a.len() / rows;
    let element = |index: usize| {
        let row: Floats = a[index % rows..].iter().step_by(rows).copied().collect();
        dot(&row, &b[index / rows * inner..], shape.bits)
    };
    floats((0..shape.count()).map(element), shape)
}

pub fn transpose(a: &Numbers) -> Option<Lanes> {
    let (rows, columns) = (usize::from(a.shape.rows), usize::from(a.shape.columns));
    lanewise(a.shape, |index| a.lanes[index % columns * rows + index / columns])
}

/// The signed determinant of a square matrix without one of its columns and rows.
fn cofactor(matrix: &[f64], column: usize, row: usize) -> f64 {
    let size = matrix.len().isqrt();
    let kept = (0..matrix.len()).filter(|index| index / size != column && index % size != row);
    let minor = determinant(&kept.map(|index| matrix[index]).collect::<Floats>());
    if (column + row).is_multiple_of(2) { minor } else { -minor }
}

pub fn determinant(matrix: &[f64]) -> f64 {
    match matrix {
        [only] => *only,
        _ => (0..matrix.len().isqrt()).map(|row| matrix[row] * cofactor(matrix, 0, row)).sum(),
    }
}

pub fn inverse(a: &Numbers, shape: Shape) -> Option<Lanes> {
    let (matrix, size) = (a.floats()?, usize::from(shape.rows));
    let scale = Some(determinant(&matrix)).filter(|&scale| scale != 0.0)?;
    floats(
        (0..matrix.len()).map(|index| cofactor(&matrix, index % size, index / size) / scale),
        shape,
    )
}
