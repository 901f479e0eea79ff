/* What ENTER does to a call's arguments. */
#include "mrbaot_private.h"

typedef struct {
  const mrb_value *values;
  ptrdiff_t count;
  const mrb_value *keywords; /* a Hash, or NULL */
} arguments;

/* Gives 0 where the VMs disagree. */
static int
take_keywords(const aot_state *S, uint32_t params, int is_packed, const mrb_value *hash, arguments *given)
{
  if (!mrb_hash_p(*hash)) return 0;
  int is_empty = mrb_hash_ptr(*hash)->size == 0;
  if (aot_takes_keywords(params)) {
    if (!is_empty || (S->gem->flags & AOT_FLAGS_KEYWORDS)) given->keywords = hash;
    return 1;
  }
  /* Empty keywords only vanish beside a splat, and others only follow the arguments without one. */
  if (is_empty != is_packed || given->count >= AOT_PACKED - 1 || (S->gem->flags & AOT_OVERLOOKS_KEYWORDS)) return 0;
  given->count += !is_empty;
  return 1;
}

/* Gives 0 for a number that raises, or that the VMs deal out differently. */
static int
fit_count(uint32_t params, int is_strict, arguments *given)
{
  ptrdiff_t least = MRB_ASPEC_REQ(params) + MRB_ASPEC_POST(params), most = least + MRB_ASPEC_OPT(params);
  if (is_strict) return given->count >= least && (given->count <= most || MRB_ASPEC_REST(params));

  int is_taken_apart = given->count == 1 && aot_positional_count(params) > 1 && mrb_array_p(given->values[0]);
  if (is_taken_apart) {
    given->count = (ptrdiff_t)RARRAY_LEN(given->values[0]);
    given->values = RARRAY_PTR(given->values[0]);
  }
  if (given->count > most && !MRB_ASPEC_REST(params)) given->count = most;
  return given->count >= least || MRB_ASPEC_POST(params) == 0;
}

static mrb_value
keyword_hash(const aot_state *S, uint32_t params, const mrb_value *given)
{
  if (!given) return mrb_hash_new(S->mrb);
  /* KARG deletes what it reads. A VM that does not copy first has been given a hash of its own. */
  return MRB_ASPEC_KEY(params) && (S->gem->flags & AOT_COPIES_KEYWORDS) ? mrb_hash_dup(S->mrb, *given) : *given;
}

int
mrbaot_bind_any(aot_state *S, uint32_t params, int is_strict, int shape, const mrb_value *from, mrb_value *to)
{
  int is_packed = (shape & AOT_SHAPE_COUNT) == AOT_PACKED, block = aot_block_of_shape(shape);
  if (is_packed && !mrb_array_p(from[1])) return -1;
  arguments given = {from + 1, shape & AOT_SHAPE_COUNT, NULL};
  if (is_packed) {
    given.values = RARRAY_PTR(from[1]);
    given.count = (ptrdiff_t)RARRAY_LEN(from[1]);
  }
  if ((shape & AOT_SHAPE_KEYWORDS) && !take_keywords(S, params, is_packed, from + block - 1, &given)) return -1;
  if (!fit_count(params, is_strict, &given)) return -1;
#ifdef MRB_ASPEC_NOBLOCK
  if (MRB_ASPEC_NOBLOCK(params) && !mrb_nil_p(from[block])) return -1;
#endif

  ptrdiff_t required = MRB_ASPEC_REQ(params), named = required + MRB_ASPEC_OPT(params);
  ptrdiff_t first_post = given.count - MRB_ASPEC_POST(params), leading = first_post < named ? first_post : named;
  mrb_value *next = to;
  *next++ = from[0];
  for (ptrdiff_t i = 0; i < named; i++) *next++ = i < leading ? given.values[i] : mrb_nil_value();
  if (MRB_ASPEC_REST(params)) *next++ = mrb_ary_new_from_values(S->mrb, first_post - leading, given.values + leading);
  for (ptrdiff_t i = first_post; i < given.count; i++) *next++ = given.values[i];
  if (aot_takes_keywords(params)) *next++ = keyword_hash(S, params, given.keywords);
  *next = from[block];
  S->given = (uint8_t)(leading > required ? leading - required : 0);
  mrb_gc_arena_restore(S->mrb, S->arena);

  int flags_keywords = given.keywords || (aot_takes_keywords(params) && (S->gem->flags & AOT_FLAGS_KEYWORDS));
  return aot_positional_count(params) | (flags_keywords ? AOT_SHAPE_KEYWORDS : 0);
}

int
mrbaot_bind(aot_state *S, uint32_t params, int is_strict, int shape, const mrb_value *from, mrb_value *to)
{
  /* Most calls only leave out some optional arguments. A shape with a splat or keywords exceeds any `named`. */
  const uint32_t simple_params = MRB_ARGS_REQ(31) | MRB_ARGS_OPT(31) | MRB_ARGS_BLOCK();
  int required = (int)MRB_ASPEC_REQ(params), named = required + (int)MRB_ASPEC_OPT(params);
  int may_be_taken_apart = !is_strict && shape == 1 && named > 1;
  if ((params & ~simple_params) || shape < required || shape > named || may_be_taken_apart)
    return S->gem->optional.bind_any ? S->gem->optional.bind_any(S, params, is_strict, shape, from, to) : -1;

  S->given = (uint8_t)(shape - required);
  for (int i = 0; i <= shape; i++) *to++ = *from++;
  for (int i = shape; i < named; i++) *to++ = mrb_nil_value();
  *to = *from;
  return named;
}
