//! The rules.

use proc_macro2::TokenStream;
use quote::quote;

pub fn rules() -> TokenStream {
    [integers(), bits(), booleans(), comparisons(), floats(), conversions()].into_iter().collect()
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
        ishl_zero:  ishl(x, 0) => x;
        ushr_zero:  ushr(x, 0) => x;
        sshr_zero:  sshr(x, 0) => x;
        ishl_twice: ishl(ishl(x, const j), const k) if j.u.saturating_add(k.u) < b.width(x).into() => ishl(x, const j.u + k.u);
        ushr_twice: ushr(ushr(x, const j), const k) if j.u.saturating_add(k.u) < b.width(x).into() => ushr(x, const j.u + k.u);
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
        transpose_twice: transpose(transpose(x)) => x;
    }
}

fn conversions() -> TokenStream {
    quote! {
        bitcast_back: bitcast(bitcast(x)) if b.ty(x) == b.ty(root) => x;
        // Widening and then narrowing back changes nothing.
        u2u_back:     u2u(wide @ u2u(x)) if b.ty(x) == b.ty(root) && b.width(wide) > b.width(x) => x;
        s2s_back:     s2s(wide @ s2s(x)) if b.ty(x) == b.ty(root) && b.width(wide) > b.width(x) => x;
    }
}
