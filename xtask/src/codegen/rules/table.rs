//! The rules.

use proc_macro2::TokenStream;
use quote::quote;

pub fn rules() -> TokenStream {
    [integers(), bits(), ranges(), booleans(), comparisons(), floats(), fast_math(), conversions()]
        .into_iter()
        .collect()
}

fn integers() -> TokenStream {
    quote! {
        iadd_zero:      iadd(x, 0) => x;
        iadd_const:     iadd(iadd(x, const j), const k) => iadd(x, const j.u.wrapping_add(k.u));
        iadd_sub_const: iadd(isub(x, const j), const k) => iadd(x, const k.u.wrapping_sub(j.u));
        iadd_neg:       iadd(x, ineg(y)) => isub(x, y);
        iadd_sub:       iadd(isub(x, y), y) => x;
        isub_zero:      isub(x, 0) => x;
        isub_self:      isub(x, x) => 0;
        isub_from_zero: isub(0, x) => ineg(x);
        isub_add:       isub(iadd(x, y), y) => x;
        isub_add_const: isub(iadd(x, const j), const k) => iadd(x, const j.u.wrapping_sub(k.u));
        isub_const:     isub(isub(x, const j), const k) => isub(x, const j.u.wrapping_add(k.u));
        isub_neg:       isub(x, ineg(y)) => iadd(x, y);
        ineg_neg:       ineg(ineg(x)) => x;
        ineg_sub:       ineg(isub(x, y)) => isub(y, x);
        imul_zero:      imul(x, 0) => 0;
        imul_one:       imul(x, 1) => x;
        imul_minus_one: imul(x, -1) => ineg(x);
        imul_const:     imul(imul(x, const j), const k) => imul(x, const j.u.wrapping_mul(k.u));
        udiv_one:       udiv(x, 1) => x;
        udiv_pow2:      udiv(x, const k) if k.u.is_power_of_two() => ushr(x, const k.u.ilog2().into());
        umod_pow2:      umod(x, const k) if k.u.is_power_of_two() => iand(x, const k.u - 1);
        sdiv_one:       sdiv(x, 1) => x;
        srem_one:       srem(x, 1) => 0;
        smod_one:       smod(x, 1) => 0;
        umin_self:      umin(x, x) => x;
        umax_self:      umax(x, x) => x;
        smin_self:      smin(x, x) => x;
        smax_self:      smax(x, x) => x;
        umin_zero:      umin(x, 0) => 0;
        umin_const:     umin(umin(x, const j), const k) => umin(x, const j.u.min(k.u));
        umax_const:     umax(umax(x, const j), const k) => umax(x, const j.u.max(k.u));
        smin_const:     smin(smin(x, const j), const k) => smin(x, const j.s.min(k.s).cast_unsigned());
        smax_const:     smax(smax(x, const j), const k) => smax(x, const j.s.max(k.s).cast_unsigned());
        sabs_abs:       sabs(sabs(x)) => sabs(x);
        sabs_neg:       sabs(ineg(x)) => sabs(x);
        isub_sub:       isub(x, isub(x, y)) => y;
        isub_own_sum:   isub(x, iadd(x, y)) => ineg(y);
        isub_sums:      isub(iadd(x, y), iadd(x, z)) => isub(y, z);
        iadd_multiples: iadd(imul(x, const j), imul(x, const k)) => imul(x, const j.u.wrapping_add(k.u));
        iadd_multiple:  iadd(imul(x, const k), x) => imul(x, const k.u.wrapping_add(1));
        imul_negs:      imul(ineg(x), ineg(y)) => imul(x, y);
        imul_neg_const: imul(ineg(x), const k) => imul(x, const k.u.wrapping_neg());
        imul_shift:     imul(ishl(x, const j), const k) if j.u < k.bits.into() => imul(x, const k.u << j.u);
        umax_zero:      umax(x, 0) => x;
    }
}

fn bits() -> TokenStream {
    quote! {
        inot_not:   inot(inot(x)) => x;
        iand_zero:  iand(x, 0) => 0;
        iand_ones:  iand(x, -1) => x;
        iand_self:  iand(x, x) => x;
        iand_const: iand(iand(x, const j), const k) => iand(x, const j.u & k.u);
        ior_zero:   ior(x, 0) => x;
        ior_ones:   ior(x, -1) => -1;
        ior_self:   ior(x, x) => x;
        ior_const:  ior(ior(x, const j), const k) => ior(x, const j.u | k.u);
        ixor_zero:  ixor(x, 0) => x;
        ixor_ones:  ixor(x, -1) => inot(x);
        ixor_self:  ixor(x, x) => 0;
        ixor_const: ixor(ixor(x, const j), const k) => ixor(x, const j.u ^ k.u);
        iand_absorb: iand(x, ior(x, y)) => x;
        ior_absorb: ior(x, iand(x, y)) => x;
        iand_again: iand(x, inner @ iand(x, y)) => inner;
        ior_again:  ior(x, inner @ ior(x, y)) => inner;
        ixor_again: ixor(x, ixor(x, y)) => y;
        iand_not:   iand(x, inot(x)) => 0;
        ior_not:    ior(x, inot(x)) => -1;
        ior_masks:  ior(iand(x, const j), iand(x, const k)) => iand(x, const j.u | k.u);
        ishl_of_zero: ishl(0, x) => 0;
        ushr_of_zero: ushr(0, x) => 0;
        ushr_back:  ushr(ishl(x, const j), const k) if j.u == k.u && k.u < b.width(x).into() => iand(x, const u64::MAX >> (64 - u64::from(b.width(x)) + k.u));
        ishl_back:  ishl(ushr(x, const j), const k) if j.u == k.u && k.u < b.width(x).into() => iand(x, const u64::MAX << k.u);
        ishl_product: ishl(imul(x, const j), const k) if k.u < j.bits.into() => imul(x, const j.u << k.u);
        sshr_twice: sshr(sshr(x, const j), const k) if j.u.saturating_add(k.u) < b.width(x).into() => sshr(x, const j.u + k.u);
        ishl_zero:  ishl(x, 0) => x;
        ushr_zero:  ushr(x, 0) => x;
        sshr_zero:  sshr(x, 0) => x;
        ishl_twice: ishl(ishl(x, const j), const k) if j.u.saturating_add(k.u) < b.width(x).into() => ishl(x, const j.u + k.u);
        ushr_twice: ushr(ushr(x, const j), const k) if j.u.saturating_add(k.u) < b.width(x).into() => ushr(x, const j.u + k.u);
    }
}

fn ranges() -> TokenStream {
    quote! {
        iand_covers:  iand(x, const k) if bounds(b, x).ones & !k.u == 0 => x;
        iand_misses:  iand(x, const k) if bounds(b, x).ones & k.u == 0 => 0;
        iand_drops:   iand(ior(x, y), const k) if bounds(b, y).ones & k.u == 0 => iand(x, const k.u);
        ushr_all:     ushr(x, const k) if k.u < b.width(x).into() && bounds(b, x).max >> k.u == 0 => 0;
        umod_below:   umod(x, const k) if bounds(b, x).max < k.u => x;
        udiv_below:   udiv(x, const k) if bounds(b, x).max < k.u => 0;
        umin_below:   umin(x, const k) if bounds(b, x).max <= k.u => x;
        smax_natural: smax(x, const k) if k.s <= 0 && bounds(b, x).is_natural => x;
        smin_below:   smin(x, const k) if k.s >= 0 && bounds(b, x).max <= k.u => x;
        sabs_natural: sabs(x) if bounds(b, x).is_natural => x;
        sdiv_natural: sdiv(x, const k) if k.s > 0 && k.u.is_power_of_two() && bounds(b, x).is_natural => ushr(x, const k.u.ilog2().into());
        srem_natural: srem(x, const k) if k.s > 0 && k.u.is_power_of_two() && bounds(b, x).is_natural => iand(x, const k.u - 1);
        smod_natural: smod(x, const k) if k.s > 0 && k.u.is_power_of_two() && bounds(b, x).is_natural => iand(x, const k.u - 1);
        ieq_never:    ieq(x, const k) if k.u & !bounds(b, x).ones != 0 => false;
        ine_always:   ine(x, const k) if k.u & !bounds(b, x).ones != 0 => true;
        ult_always:   ult(x, const k) if bounds(b, x).max < k.u => true;
        ule_always:   ule(x, const k) if bounds(b, x).max <= k.u => true;
        ugt_never:    ugt(x, const k) if bounds(b, x).max <= k.u => false;
        uge_never:    uge(x, const k) if bounds(b, x).max < k.u => false;
        slt_always:   slt(x, const k) if k.s > 0 && bounds(b, x).max < k.u => true;
        slt_never:    slt(x, const k) if k.s <= 0 && bounds(b, x).is_natural => false;
        sge_always:   sge(x, const k) if k.s <= 0 && bounds(b, x).is_natural => true;
    }
}

fn booleans() -> TokenStream {
    quote! {
        not_not:       not(not(x)) => x;
        and_true:      and(x, true) => x;
        and_false:     and(x, false) => false;
        and_self:      and(x, x) => x;
        or_true:       or(x, true) => true;
        or_false:      or(x, false) => x;
        or_self:       or(x, x) => x;
        beq_true:      beq(x, true) => x;
        beq_false:     beq(x, false) => not(x);
        bne_true:      bne(x, true) => not(x);
        bne_false:     bne(x, false) => x;
        select_true:   select(true, x, y) => x;
        select_false:  select(false, x, y) => y;
        select_same:   select(c, x, x) => x;
        select_not:    select(not(c), x, y) => select(c, y, x);
        // A scalar condition may choose between vectors.
        select_bool:   select(c, true, false) if b.ty(c) == b.ty(root) => c;
        select_negate: select(c, false, true) if b.ty(c) == b.ty(root) => not(c);
        select_and:    select(c, x, false) if b.ty(c) == b.ty(root) => and(c, x);
        select_and_c:  select(c, x, c) => and(c, x);
        select_or:     select(c, true, x) if b.ty(c) == b.ty(root) => or(c, x);
        select_inner:  select(c, select(c, x, y), z) => select(c, x, z);
        select_other:  select(c, x, select(c, y, z)) => select(c, x, z);
        select_umin:   select(ult(x, y), x, y) => umin(x, y);
        select_umax:   select(ugt(x, y), x, y) => umax(x, y);
        select_smin:   select(slt(x, y), x, y) => smin(x, y);
        select_smax:   select(sgt(x, y), x, y) => smax(x, y);
        select_equal:  select(ieq(x, y), x, y) => y;
        and_not_self:  and(x, not(x)) => false;
        or_not_self:   or(x, not(x)) => true;
        and_absorb:    and(x, or(x, y)) => x;
        or_absorb:     or(x, and(x, y)) => x;
        and_again:     and(x, inner @ and(x, y)) => inner;
        or_again:      or(x, inner @ or(x, y)) => inner;
        or_and_not:    or(x, and(not(x), y)) => or(x, y);
        beq_self:      beq(x, x) => true;
        bne_self:      bne(x, x) => false;
        select_or_c:   select(c, c, x) => or(c, x);
    }
}

fn comparisons() -> TokenStream {
    quote! {
        ieq_self:   ieq(x, x) => true;
        ine_self:   ine(x, x) => false;
        ult_self:   ult(x, x) => false;
        slt_self:   slt(x, x) => false;
        ult_zero:   ult(x, 0) => false;
        uge_zero:   uge(x, 0) => true;
        ine_select: ine(select(c, const j, const k), const n) if j.u != n.u && k.u == n.u && b.ty(c) == b.ty(root) => c;
        ieq_select: ieq(select(c, const j, const k), const n) if j.u == n.u && k.u != n.u && b.ty(c) == b.ty(root) => c;
        ieq_unselect: ieq(select(c, const j, const k), const n) if j.u != n.u && k.u == n.u && b.ty(c) == b.ty(root) => not(c);
        ine_unselect: ine(select(c, const j, const k), const n) if j.u == n.u && k.u != n.u && b.ty(c) == b.ty(root) => not(c);
        ule_self:   ule(x, x) => true;
        ugt_self:   ugt(x, x) => false;
        uge_self:   uge(x, x) => true;
        sle_self:   sle(x, x) => true;
        sgt_self:   sgt(x, x) => false;
        sge_self:   sge(x, x) => true;
        ieq_sub:    ieq(isub(x, y), 0) => ieq(x, y);
        ine_sub:    ine(isub(x, y), 0) => ine(x, y);
        ieq_xor:    ieq(ixor(x, y), 0) => ieq(x, y);
        ine_xor:    ine(ixor(x, y), 0) => ine(x, y);
        flt_self:   flt(x, x) => false;
        fgt_self:   fgt(x, x) => false;
        not_ieq:    not(ieq(x, y)) => ine(x, y);
        not_ine:    not(ine(x, y)) => ieq(x, y);
        not_ult:    not(ult(x, y)) => uge(x, y);
        not_ule:    not(ule(x, y)) => ugt(x, y);
        not_ugt:    not(ugt(x, y)) => ule(x, y);
        not_uge:    not(uge(x, y)) => ult(x, y);
        not_slt:    not(slt(x, y)) => sge(x, y);
        not_sle:    not(sle(x, y)) => sgt(x, y);
        not_sgt:    not(sgt(x, y)) => sle(x, y);
        not_sge:    not(sge(x, y)) => slt(x, y);
        not_feq:    not(feq(x, y)) => fneu(x, y);
        not_fneu:   not(fneu(x, y)) => feq(x, y);
    }
}

fn floats() -> TokenStream {
    quote! {
        // Any of these operations may be the one that flushes a denormal. Adding +0.0 is absent
        // because it turns -0.0 into +0.0.
        fadd_neg_zero: fadd(x, -0.0) if fp.is_default(b, x) => x;
        fsub_zero:     fsub(x, 0.0) if fp.is_default(b, x) => x;
        fmul_one:      fmul(x, 1.0) if fp.is_default(b, x) => x;
        fmul_neg_one:  fmul(x, -1.0) if fp.is_default(b, x) => fneg(x);
        fdiv_one:      fdiv(x, 1.0) if fp.is_default(b, x) => x;
        scale_one:     vector_times_scalar(x, 1.0) if fp.is_default(b, x) => x;
        fneg_neg:      fneg(fneg(x)) if fp.is_default(b, x) => x;
        fadd_neg:      fadd(x, fneg(y)) if fp.is_default(b, x) => fsub(x, y);
        fsub_neg:      fsub(x, fneg(y)) if fp.is_default(b, x) => fadd(x, y);
        fmul_negs:     fmul(fneg(x), fneg(y)) if fp.is_default(b, x) => fmul(x, y);
        fabs_neg:      fabs(fneg(x)) => fabs(x);
        fabs_abs:      fabs(fabs(x)) => fabs(x);
        fdiv_pow2:     fdiv(x, const k) if has_exact_inverse(k, b.width(x)) && fp.is_default(b, x) => fmul(x, const 1.0 / k);
        fdiv_negs:     fdiv(fneg(x), fneg(y)) if fp.is_default(b, x) => fdiv(x, y);
        fmul_neg_const: fmul(fneg(x), const k) if !k.is_nan() && fp.is_default(b, x) => fmul(x, const -k);
        fmul_abs:      fmul(fabs(x), fabs(x)) if fp.is_default(b, x) => fmul(x, x);
        fmin_self:     fmin(x, x) if fp.is_default(b, x) => x;
        fmax_self:     fmax(x, x) if fp.is_default(b, x) => x;
        fclamp_twice:  fclamp(inner @ fclamp(x, y, z), y, z) => inner;
        floor_floor:   floor(inner @ floor(x)) => inner;
        trunc_floor:   trunc(inner @ floor(x)) => inner;
        transpose_twice: transpose(transpose(x)) => x;
    }
}

fn fast_math() -> TokenStream {
    quote! {
        fadd_zero:      inexact fadd(x, 0.0) => x;
        fsub_self:      inexact fsub(x, x) => 0.0;
        fsub_from_zero: inexact fsub(0.0, x) => fneg(x);
        fneg_sub:       inexact fneg(fsub(x, y)) => fsub(y, x);
        fadd_sub:       inexact fadd(fsub(x, y), y) => x;
        fsub_add:       inexact fsub(fadd(x, y), y) => x;
        fadd_const:     inexact fadd(fadd(x, const j), const k) if (j + k).abs() < 65504.0 => fadd(x, const j + k);
        fmul_zero:      inexact fmul(x, 0.0) => 0.0;
        fmul_const:     inexact fmul(fmul(x, const j), const k) if (1e-4..65504.0).contains(&(j * k).abs()) => fmul(x, const j * k);
        scale_zero:     inexact vector_times_scalar(x, 0.0) => 0.0;
        fdiv_const:     inexact fdiv(x, const k) if (1e-4..1e4).contains(&k.abs()) => fmul(x, const 1.0 / k);
        fdiv_sqrt:      inexact fdiv(1.0, sqrt(x)) => inverse_sqrt(x);
        fmul_sqrts:     inexact fmul(sqrt(x), sqrt(x)) => x;
        pow_one:        inexact pow(x, 1.0) => x;
        pow_two:        inexact pow(x, 2.0) => fmul(x, x);
        pow_half:       inexact pow(x, 0.5) => sqrt(x);
        pow_of_two:     inexact pow(2.0, x) => exp2(x);
        exp2_log2:      inexact exp2(log2(x)) => x;
        log2_exp2:      inexact log2(exp2(x)) => x;
        mix_zero:       inexact mix(x, y, 0.0) => x;
        mix_one:        inexact mix(x, y, 1.0) => y;
        mix_same:       inexact mix(x, x, t) => x;
        mix_from_zero:  inexact mix(0.0, y, t) => fmul(y, t);
        normalize_twice: inexact normalize(inner @ normalize(x)) => inner;
        not_flt:        inexact not(flt(x, y)) => fge(x, y);
        not_fge:        inexact not(fge(x, y)) => flt(x, y);
        not_fgt:        inexact not(fgt(x, y)) => fle(x, y);
        not_fle:        inexact not(fle(x, y)) => fgt(x, y);
        select_fmin:    inexact select(flt(x, y), x, y) => fmin(x, y);
        select_fmax:    inexact select(fgt(x, y), x, y) => fmax(x, y);
    }
}

fn conversions() -> TokenStream {
    quote! {
        bitcast_back: bitcast(bitcast(x)) if b.ty(x) == b.ty(root) => x;
        // Widening and then narrowing back changes nothing.
        u2u_back:     u2u(wide @ u2u(x)) if b.ty(x) == b.ty(root) && b.width(wide) > b.width(x) => x;
        u2u_twice:    u2u(wide @ u2u(x)) if b.width(wide) > b.width(x) && b.width(root) != b.width(x) => u2u(x);
        bitcast_twice: bitcast(bitcast(x)) if b[b.ty(x)].lanes != 0 && b[b.ty(root)].lanes != 0 => bitcast(x);
        f2f_back:     f2f(wide @ f2f(x)) if b.ty(x) == b.ty(root) && b.width(wide) > b.width(x) && fp.is_default(b, x) && fp.is_default(b, wide) => x;
        s2s_back:     s2s(wide @ s2s(x)) if b.ty(x) == b.ty(root) && b.width(wide) > b.width(x) => x;
    }
}
