/* Recognises bytecode, by a hash of what gives it its meaning. guards/fingerprint.go is the other half. */
#include "mrbaot_private.h"

AOT_INLINE uint32_t
add_word(uint32_t hash, uint32_t word)
{
  const uint32_t golden_ratio = 0x9e3779b1u;
  return ((hash << 13 | hash >> 19) ^ word) * golden_ratio;
}

static uint32_t
add_long(uint32_t hash, uint64_t n)
{
  return add_word(add_word(hash, (uint32_t)n), (uint32_t)(n >> 32));
}

static inline uint32_t
add_bytes(uint32_t hash, const void *data, size_t size)
{
  const uint8_t *byte = (const uint8_t *)data;
  uint32_t last = (uint32_t)size;
  for (; size >= 4; size -= 4, byte += 4)
    hash = add_word(hash, byte[0] | (uint32_t)byte[1] << 8 | (uint32_t)byte[2] << 16 | (uint32_t)byte[3] << 24);
  while (size--) last = last << 8 | *byte++;
  return add_word(hash, last);
}

/* Most names of the gem's table are in its bodies. To note them here costs far less than to ask the VM for each. */
static void
learn_symbol(const aot_state *S, mrb_sym symbol, const char *name, size_t length, uint32_t hash)
{
  const aot_gem *gem = S->gem;
  mrb_sym *symbols = AOT_PART(S, mrb_sym, symbols);
  uint32_t slots = 2u * gem->n_symbols + 1;
  uint32_t slot = (uint32_t)((uint64_t)hash * slots >> 32);
  for (; gem->name_slots[slot]; slot = slot + 1 == slots ? 0 : slot + 1) {
    int index = gem->name_slots[slot] - 1;
    if (symbols[index] == symbol) return;
    if (aot_has_name(gem, index, name, length)) {
      symbols[index] = symbol;
      return;
    }
  }
}

static uint32_t
add_symbol(const aot_state *S, uint32_t hash, mrb_sym symbol)
{
  mrb_int length = 0;
  const char *name = symbol ? mrb_sym_name_len(S->mrb, symbol, &length) : NULL;
  uint32_t name_hash = add_bytes(0, name, (size_t)length);
  if (name && S->gem->name_slots) learn_symbol(S, symbol, name, (size_t)length, name_hash);
  return add_word(hash, name_hash);
}

static uint32_t
add_literal(uint32_t hash, const mrb_irep *irep, int index)
{
  uint32_t type = irep->pool[index].tt;
  if (!(type & IREP_TT_NFLAG)) return add_bytes(hash, irep->pool[index].u.str, type >> 2);
  /* A Bignum's digits follow their number and their base. */
  if (type == IREP_TT_BIGINT) return add_bytes(hash, irep->pool[index].u.str, (uint8_t)*irep->pool[index].u.str + 2u);
  if (type == IREP_TT_INT32) return add_long(hash, (uint64_t)(int64_t)irep->pool[index].u.i32);
  if (type == IREP_TT_INT64) return add_long(hash, (uint64_t)irep->pool[index].u.i64);
#ifndef MRB_NO_FLOAT
  if (type == IREP_TT_FLOAT) {
    double number = (double)irep->pool[index].u.f;
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return add_long(hash, bits);
  }
#endif
  return hash;
}

static uint32_t
fingerprint(const aot_state *S, uint32_t hash, const mrb_irep *irep)
{
  hash = add_word(hash, irep->nlocals | (uint32_t)irep->nregs << 16);
  hash = add_bytes(hash, irep->iseq, irep->ilen + irep->clen * sizeof(struct mrb_irep_catch_handler));
  for (int i = 0; irep->syms && i < irep->slen; i++) hash = add_symbol(S, hash, irep->syms[i]);
  for (int i = 0; i < irep->plen; i++) hash = add_literal(hash, irep, i);
  for (int i = 0; i < irep->rlen; i++) hash = fingerprint(S, hash, irep->reps[i]);
  return hash;
}

int
mrbaot_is_plain_method(const struct RProc *p)
{
  if (aot_is_alias(p) || MRB_PROC_CFUNC_P(p) || !MRB_PROC_STRICT_P(p) || !p->body.irep) return 0;
  /* An env without a stack only holds the name of a method that has an alias. */
  return !MRB_PROC_ENV_P(p) || !p->e.env->stack;
}

static int
has_code(const aot_state *S, const struct RProc *p, int body)
{
  return p->body.irep == mrbaot_irep(S, body) || aot_is_shadow(S, body, p->body.irep);
}

/* The proc that any gem's shadow of a method stands for. Any other stands for itself. */
static const struct RProc *
past_shadow(const struct RProc *p)
{
  enum { MOST_GEMS = 0x800 };
  const mrb_irep *irep = mrbaot_is_plain_method(p) ? p->body.irep : NULL;
  if (!irep || !irep->slen || !irep->syms) return p;
  const aot_shadow_mark *mark = (const aot_shadow_mark *)(const void *)(irep->syms + irep->slen - 1);
  const struct RProc *original = mark->key - MRBAOT_KEY_FIRST_GEM < MOST_GEMS ? mark->original : NULL;
  return original && original->e.env == p->e.env && original->upper == p->upper ? original : p;
}

int
mrbaot_is_body(aot_state *S, const struct RProc *p, int body)
{
  const aot_body *b = &S->gem->bodies[body];
  AOT_ASSERT(!aot_is_block(b));
  const struct RProc *known = aot_body_proc(S, body);
  p = past_shadow(p);
  /* A demoted method is a copy of its bytecode's proc, and so is a shadow. */
  if (known) return has_code(S, p, body) && p->e.env == known->e.env && p->upper == known->upper;
  int is_scope = b->flags & AOT_IS_SCOPE;
  if (is_scope ? MRB_PROC_CFUNC_P(p) || !p->body.irep : !mrbaot_is_plain_method(p)) return 0;
  /* A parent's fingerprint covers its children. */
  if (b->parent == AOT_NONE ? fingerprint(S, 0, p->body.irep) != b->fingerprint : !has_code(S, p, body)) return 0;
  if (p->upper || is_scope) mrbaot_keep(S, (void *)p); /* a handwritten one is in read-only memory */
  AOT_PART(S, aot_known_body, bodies)[body].proc = p;
  return 1;
}

const struct RProc *
mrbaot_home_of(aot_state *S, const struct RProc *p, int body)
{
  for (; p && aot_is_block(S->gem->bodies + body); body = S->gem->bodies[body].parent) {
    if (aot_is_closure_proc(p)) p = p->upper; /* one that is detached may have fewer links */
  }
  return p && mrbaot_is_body(S, p, body) ? p : NULL;
}

typedef struct {
  aot_state *S;
  const struct RProc *proc;
  int body;
} home_search;

static mrb_value
search_for_home(mrb_state *mrb, void *data)
{
  const home_search *search = (const home_search *)data;
  (void)mrb;
  return mrb_bool_value(mrbaot_home_of(search->S, search->proc, search->body) != NULL);
}

int
mrbaot_is_at_home(aot_state *S, const struct RProc *p, int body)
{
  home_search search = {S, p, body};
  return mrb_true_p(mrb_protect_error(S->mrb, search_for_home, &search, NULL));
}

const mrb_irep *
mrbaot_irep(const aot_state *S, int body)
{
  const aot_body *b = &S->gem->bodies[body];
  aot_known_body *known = AOT_PART(S, aot_known_body, bodies) + body;
  if (b->parent == AOT_NONE) return known->proc ? known->proc->body.irep : NULL;
  if (known->irep && aot_is_block(b)) return known->irep;
  const mrb_irep *parent = mrbaot_irep(S, b->parent), *irep = parent ? parent->reps[b->child] : NULL;
  if (aot_is_block(b)) known->irep = irep;
  return irep;
}
