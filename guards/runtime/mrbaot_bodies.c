/* Recognises bytecode, by FNV-1a over what gives it its meaning. guards.Fingerprint is the other half. */
#include "mrbaot_private.h"

static uint32_t
mix(uint32_t hash, const void *data, size_t size)
{
  for (const uint8_t *byte = (const uint8_t *)data; size--; byte++) hash = (hash ^ *byte) * 16777619u;
  return hash;
}

static uint32_t
mix_number(uint32_t hash, uint64_t n)
{
  for (int i = 0; i < 8; i++, n >>= 8) hash = (hash ^ (uint8_t)n) * 16777619u;
  return hash;
}

static uint32_t
fingerprint(mrb_state *mrb, uint32_t hash, const mrb_irep *irep)
{
  hash = mix_number(hash, irep->nlocals | (uint32_t)irep->nregs << 16 | (uint64_t)irep->clen << 32);
  hash = mix(hash, irep->iseq, irep->ilen + irep->clen * sizeof(struct mrb_irep_catch_handler));
  for (int i = 0; irep->syms && i < irep->slen; i++) {
    mrb_int length = 0;
    const char *name = irep->syms[i] ? mrb_sym_name_len(mrb, irep->syms[i], &length) : NULL;
    hash = mix(mix_number(hash, (uint64_t)length), name, (size_t)length);
  }
  for (int i = 0; i < irep->plen; i++) {
    uint32_t type = irep->pool[i].tt;
    if (!(type & IREP_TT_NFLAG))
      hash = mix(mix_number(hash, type >> 2), irep->pool[i].u.str, type >> 2);
    else if (type == IREP_TT_INT32)
      hash = mix_number(hash, (uint64_t)(int64_t)irep->pool[i].u.i32);
    else if (type == IREP_TT_INT64)
      hash = mix_number(hash, (uint64_t)irep->pool[i].u.i64);
#ifndef MRB_NO_FLOAT
    else if (type == IREP_TT_FLOAT) {
      union {
        double number;
        uint64_t bits;
      } literal = {(double)irep->pool[i].u.f};
      hash = mix_number(hash, literal.bits);
    }
#endif
  }
  for (int i = 0; i < irep->rlen; i++) hash = fingerprint(mrb, hash, irep->reps[i]);
  return hash;
}

int
mrbaot_is_plain_method(const struct RProc *p)
{
#ifdef MRB_PROC_ALIAS
  if (MRB_PROC_ALIAS_P(p)) return 0;
#endif
  if (MRB_PROC_CFUNC_P(p) || !MRB_PROC_STRICT_P(p) || !p->body.irep) return 0;
  /* An env without a stack only holds the name of a method that has an alias. */
  return !MRB_PROC_ENV_P(p) || !p->e.env->stack;
}

int
mrbaot_is_body(aot_state *S, const struct RProc *p, int body)
{
  AOT_ASSERT(S->gem->bodies[body].parent == AOT_NONE);
  const struct RProc *known = aot_body_proc(S, body);
  if (known) {
    /* A demoted method is a copy of its bytecode's proc. */
    return p->body.irep == known->body.irep && p->e.env == known->e.env && p->upper == known->upper;
  }
  if (!mrbaot_is_plain_method(p)) return 0;
  if (fingerprint(S->mrb, 2166136261u, p->body.irep) != S->gem->bodies[body].fingerprint) return 0;
  if (p->upper) mrbaot_keep(S, (void *)p); /* a handwritten one is in read-only memory */
  AOT_PART(S, const struct RProc *, bodies)[body] = p;
  return 1;
}

const mrb_irep *
mrbaot_irep(const aot_state *S, int body)
{
  const aot_body *b = &S->gem->bodies[body];
  if (b->parent == AOT_NONE) return aot_body_proc(S, body) ? aot_body_proc(S, body)->body.irep : NULL;
  const mrb_irep *parent = mrbaot_irep(S, b->parent);
  return parent ? parent->reps[b->child] : NULL;
}
