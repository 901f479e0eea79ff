/* The slow paths of variables, boxing and polling, shared by all gems. */
#include "mrbaot_private.h"

mrb_value *
mrbaot_find_in_table(const aot_table *table, mrb_sym name, aot_place *place)
{
  if (!table || !table->values) return &mrbaot_unset;
  const mrb_sym *keys = aot_table_keys(table);
  unsigned extent = (unsigned)aot_table_extent(table);
  if (place->index < extent && keys[place->index] == name) return table->values + place->index;
  for (unsigned i = 0; i < extent; i++) {
    if (keys[i] != name) continue;
#ifdef MRB_OBJ_SHAPED_P
    place->shape = NULL;
#endif
    place->index = i;
    return table->values + i;
  }
  return &mrbaot_unset;
}

mrb_value *
mrbaot_find_ivar(struct RObject *o, mrb_sym name, aot_place *place)
{
  switch (o->tt) {
  case MRB_TT_OBJECT:
  case MRB_TT_CLASS:
  case MRB_TT_MODULE:
  case MRB_TT_SCLASS:
  case MRB_TT_HASH:
  case MRB_TT_DATA:
  case MRB_TT_EXCEPTION: break;
  default: return &mrbaot_unset;
  }
#ifdef MRB_OBJ_SHAPED_P
  if (MRB_OBJ_SHAPED_P(o)) {
    aot_shaped *shaped = (aot_shaped *)o->iv;
    if (shaped && shaped->shape == place->shape) return shaped->values + place->index;
    for (const aot_shape *s = shaped ? shaped->shape : NULL; s && s->count; s = s->parent) {
      if (s->name != name) continue;
      place->shape = shaped->shape;
      place->index = s->count - 1;
      return shaped->values + place->index;
    }
    return &mrbaot_unset;
  }
#endif
  return mrbaot_find_in_table((const aot_table *)o->iv, name, place);
}

mrb_value *
mrbaot_slot_from_end(struct RArray *a, int64_t i)
{
  int64_t size = ARY_LEN(a);
  return i < 0 && i >= -size ? ARY_PTR(a) + (size_t)(size + i) : &mrbaot_nil;
}

mrb_value
mrbaot_lay_out(mrb_state *mrb, struct RObject *o, int count, aot_place *layout, const mrb_value *ivars)
{
  for (int i = 0; i < count; i++) mrb_obj_iv_set(mrb, o, mrb_symbol(ivars[2 * i]), ivars[2 * i + 1]);
  for (int i = 0; i < count; i++) mrbaot_find_ivar(o, mrb_symbol(ivars[2 * i]), layout + i);
#ifdef MRB_OBJ_SHAPED_P
  layout[count].index = layout->shape != NULL;
#else
  layout[count].index = (unsigned)((const aot_table *)o->iv)->capacity;
#endif
  return mrb_obj_value(o);
}

/* As mrb_str_new, with a shorter way for what fits in the object. */
mrb_value
mrbaot_new_string(mrb_state *mrb, const char *bytes, mrb_int length)
{
  if (!RSTR_EMBEDDABLE_P(length)) return mrb_str_new(mrb, bytes, length);
  return aot_embed(mrb_obj_alloc(mrb, MRB_TT_STRING, mrb->string_class), bytes, length);
}

/* As aot_fold on each byte, a word at a time. */
static void
fold_bytes(char *bytes, size_t count, int fold)
{
  const uintptr_t ones = UINTPTR_MAX / 0xff, high_bits = ones * 0x80;
  const unsigned first = fold == AOT_DOWNCASE ? 'A' : 'a';
  for (uintptr_t word; !AOT_SAVES_FLASH && count >= sizeof word; count -= sizeof word, bytes += sizeof word) {
    __builtin_memcpy(&word, bytes, sizeof word);
    /* Each sum carries into a byte's high bit if the byte has reached a bound. */
    uintptr_t low = word & ~high_bits, from_first = low + ones * (0x80 - first),
              past_last = low + ones * (0x80 - first - 26);
    word ^= (from_first & ~past_last & ~word & high_bits) >> 2;
    __builtin_memcpy(bytes, &word, sizeof word);
  }
  for (; count; count--, bytes++) *bytes = aot_fold(*bytes, fold);
}

mrb_value
mrbaot_slice(mrb_state *mrb, mrb_value string, int64_t first, int64_t count, int fold)
{
  if (count == AOT_NO_INTEGER) return mrb_nil_value();
  const struct RString *s = mrb_str_ptr(string);
  mrb_value slice;
  if (RSTR_EMBEDDABLE_P(count) && aot_str_is_plain(s)) {
    slice = mrbaot_new_string(mrb, RSTR_PTR(s) + first, (mrb_int)count);
    if (aot_str_is_ascii(s)) aot_str_set_narrow(mrb_str_ptr(slice));
  }
  else {
    slice = mrb_str_byte_subseq(mrb, string, (mrb_int)first, (mrb_int)count);
    if (fold) mrb_str_modify(mrb, mrb_str_ptr(slice));
  }
  if (fold && fold != AOT_COPY) fold_bytes(RSTRING_PTR(slice), (size_t)count, fold);
  return slice;
}

mrb_value
mrbaot_box_integer(mrb_state *mrb, int64_t i)
{
#ifdef AOT_WIDE_INTEGERS
  /* By arithmetic, because mrb_bint_new_int64 frees a wild pointer in some VMs. */
  enum { BITS = 29 };
  if (i != (mrb_int)i) {
    mrb_value high = mrb_num_mul(mrb, mrbaot_box_integer(mrb, i >> BITS), mrb_fixnum_value(1 << BITS));
    return mrb_num_add(mrb, high, mrb_fixnum_value((mrb_int)(i & ((1 << BITS) - 1))));
  }
#endif
  return mrb_int_value(mrb, (mrb_int)i);
}

/* A character is its bytes, the first in the highest place. */
mrb_value
mrbaot_box_char(mrb_state *mrb, int32_t c)
{
  if (c == AOT_NO_CHAR) return mrb_nil_value();
  char bytes[4];
  int first = 4;
  uint32_t rest = (uint32_t)c;
  do bytes[--first] = (char)rest;
  while (rest >>= 8);
  mrb_value string = mrbaot_new_string(mrb, bytes + first, 4 - first);
  if ((uint32_t)c < 0x80) aot_str_set_narrow(mrb_str_ptr(string));
  return string;
}

int
mrbaot_try(aot_state *S, mrb_protect_error_func *thunk, void *inputs)
{
  mrb_bool failed;
  mrb_protect_error(S->mrb, thunk, inputs, &failed);
  mrb_gc_arena_restore(S->mrb, S->arena);
  return !failed;
}
