//! The one integer codec: distances from the minimum or from the value before, cut into byte planes.

use super::chunks::{Chunk, Layout, Packed, Packer};
use crate::block::Damaged;

/// How many values are looked at to choose between the two kinds of distance.
const SAMPLE: usize = 128;

#[derive(Debug, Default)]
pub struct Numbers {
    len: usize,
    base: u64,
    are_steps: bool,
    /// The lowest byte of every value, then the next, for as many as any value needs.
    planes: Vec<Chunk>,
}

impl Numbers {
    /// For quantities, where neighbours may be close.
    pub fn pack(packer: &mut Packer, values: &[u64]) {
        let least = values.iter().copied().min().unwrap_or(0);
        let steps = || values.windows(2).map(|pair| zigzag(pair[1].wrapping_sub(pair[0])));
        let bits = |value: u64| u64::BITS - value.leading_zeros();
        // Steps between unrelated values are spread wider than they look, so they must win clearly.
        let stride = values.len() / SAMPLE + 1;
        let step_bits: u32 = steps().step_by(stride).map(|step| bits(step) + 1).sum();
        let plain_bits: u32 = values.iter().skip(1).step_by(stride).map(|value| bits(value - least)).sum();
        if step_bits < plain_bits {
            put_planes(packer, values[0], true, &Vec::from_iter([0].into_iter().chain(steps())));
        } else {
            put_planes(packer, least, false, &Vec::from_iter(values.iter().map(|value| value - least)));
        }
    }

    /// For indexes into a dictionary, where a step means nothing.
    pub fn pack_indexes(packer: &mut Packer, indexes: &[u32]) {
        put_planes(packer, 0, false, indexes);
    }

    pub fn take(layout: &mut Layout<'_>, len: usize) -> Result<Self, Damaged> {
        let (base, shape): (u64, u8) = layout.take()?;
        let (planes, are_steps) = (shape >> 1, shape & 1 == 1);
        if planes > 8 {
            return Err(Damaged);
        }
        let planes = (0..planes).map(|_| layout.take_chunk()).collect::<Result<_, _>>()?;
        Ok(Self { len, base, are_steps, planes })
    }

    pub fn unpack(&self, packed: &Packed) -> Result<Vec<u64>, Damaged> {
        let mut values: Vec<u64> = self.join_planes(packed)?;
        if self.are_steps {
            let mut sum = self.base;
            for value in &mut values {
                sum = sum.wrapping_add(unzigzag(*value));
                *value = sum;
            }
        } else {
            values.iter_mut().for_each(|value| *value = value.wrapping_add(self.base));
        }
        Ok(values)
    }

    pub fn unpack_indexes(&self, packed: &Packed, dictionary_len: usize) -> Result<Vec<u32>, Damaged> {
        let indexes: Vec<u32> = self.join_planes(packed)?;
        let bound = u32::try_from(dictionary_len).or(Err(Damaged))?;
        let sound = !indexes.iter().fold(false, |over, index| over | (*index >= bound));
        sound.then_some(indexes).ok_or(Damaged)
    }

    fn join_planes<T>(&self, packed: &Packed) -> Result<Vec<T>, Damaged>
    where
        T: Copy + From<u8> + std::ops::Shl<usize, Output = T> + std::ops::BitOrAssign,
    {
        let mut values = vec![T::from(0); self.len];
        for (index, plane) in self.planes.iter().enumerate() {
            let bytes = packed.bytes(*plane)?;
            if bytes.len() != self.len || index >= size_of::<T>() {
                return Err(Damaged);
            }
            values.iter_mut().zip(&*bytes).for_each(|(value, byte)| *value |= T::from(*byte) << (8 * index));
        }
        Ok(values)
    }
}

fn put_planes<T: Copy + Into<u64>>(packer: &mut Packer, base: u64, are_steps: bool, distances: &[T]) {
    let all_bits = distances.iter().fold(0, |bits, distance| bits | (*distance).into());
    let planes = (u64::BITS - all_bits.leading_zeros()).div_ceil(8);
    packer.put(&(base, (planes as u8) << 1 | u8::from(are_steps)));
    for plane in 0..planes {
        let byte = |distance: &T| ((*distance).into() >> (8 * plane)) as u8;
        packer.put_binary(&Vec::from_iter(distances.iter().map(byte)));
    }
}

/// Makes small steps back small numbers too.
fn zigzag(step: u64) -> u64 {
    (step << 1) ^ ((step as i64 >> 63) as u64)
}

fn unzigzag(value: u64) -> u64 {
    (value >> 1) ^ (value & 1).wrapping_neg()
}
