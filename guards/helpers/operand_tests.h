/* Tests for operands with which the VM's own functions cannot raise, and small functions of numbers. */

// helper: aot_is_modest
/* True for an Integer that no sum of indexes overflows with. */
AOT_INLINE int
aot_is_modest(mrb_value v)
{
  return aot_is_between(v, -0xfffffff, 0xfffffff);
}

// helper: aot_is_modest_range
AOT_INLINE int
aot_is_modest_range(mrb_value v)
{
  const struct RRange *range = mrb_range_raw_ptr(v);
  return aot_is_set_range(v) && aot_is_modest(RANGE_BEG(range)) &&
         (mrb_nil_p(RANGE_END(range)) || aot_is_modest(RANGE_END(range)));
}

// helper: aot_is_listable_range
AOT_INLINE int
aot_is_listable_range(mrb_value v)
{
  const struct RRange *range = mrb_range_raw_ptr(v);
  if (!aot_is_set_range(v) || !aot_is_modest(RANGE_BEG(range))) return 0;
  mrb_int first = mrb_fixnum(RANGE_BEG(range));
  return aot_is_between(RANGE_END(range), first, first + aot_longest_array() - 1);
}

// helper: aot_is_small_modulus
/* True if the product of two remainders fits an mrb_int. */
AOT_INLINE int
aot_is_small_modulus(mrb_value v)
{
  return aot_is_between(v, 1, MRB_INT_BIT > 32 ? INT32_MAX : 46340);
}

// helper: aot_gcd
AOT_CALLED int64_t
aot_gcd(int64_t a, int64_t b)
{
  mrb_int x = (mrb_int)(a < 0 ? -a : a), y = (mrb_int)(b < 0 ? -b : b);
  while (x && y) {
    if (x > y)
      x %= y;
    else
      y %= x;
  }
  return x | y;
}

// helper: aot_bit_length
AOT_INLINE int64_t
aot_bit_length(int64_t i)
{
  uint64_t bits = (uint64_t)(i < 0 ? ~i : i);
  return bits ? 64 - __builtin_clzll(bits) : 0;
}

// helper: aot_integer_sqrt
AOT_CALLED int64_t
aot_integer_sqrt(int64_t i)
{
  int64_t root = 0;
  for (int64_t bit = (int64_t)1 << aot_bit_length(i) / 2; bit; bit >>= 1) {
    if ((uint64_t)(root | bit) * (uint64_t)(root | bit) <= (uint64_t)i) root |= bit;
  }
  return root;
}

// helper: aot_plain_integer
/* The value of plain digits, or undef. A leading zero would choose a radix. */
AOT_CALLED mrb_value
aot_plain_integer(aot_text text)
{
  int64_t n = aot_parse_digits(text);
  if (n == AOT_NO_INTEGER || (text.len > 1 && text.ptr[text.ptr[0] == '-'] == '0')) return mrb_undef_value();
  return mrb_fixnum_value((mrb_int)n);
}

// helper: aot_is_decimal
/* True for a short run of digits, perhaps with a minus and with a point inside. */
AOT_CALLED int
aot_is_decimal(aot_text text)
{
  int digits = 0, points = 0;
  for (mrb_int i = text.len > 0 && text.ptr[0] == '-'; i < text.len; i++) {
    if ((uint8_t)(text.ptr[i] - '0') <= 9)
      digits++;
    else if (text.ptr[i] != '.' || !digits || points++)
      return 0;
    else
      digits = 0;
  }
  return digits && text.len < 19;
}

// helper: aot_own_constant
AOT_INLINE mrb_value
aot_own_constant(aot_state *S, mrb_value owner, mrb_sym name)
{
  return name && mrb_class_p(owner) ? mrb_iv_get(S->mrb, owner, name) : mrb_nil_value();
}

// helper: aot_has_generator
/* Most VMs hide the generator from Ruby. One finds it through constants, which a program may have replaced. */
AOT_CALLED int
aot_has_generator(aot_state *S)
{
  enum { HIDDEN, RANDOM, DEFAULT };
  mrb_sym *names = S->random_names;
  if (AOT_RARE(!names[RANDOM])) {
    names[HIDDEN] = mrb_intern_check_cstr(S->mrb, "mruby_Random");
    names[RANDOM] = mrb_intern_check_cstr(S->mrb, "Random");
    names[DEFAULT] = mrb_intern_check_cstr(S->mrb, "DEFAULT");
  }
  mrb_value object = mrb_obj_value(S->mrb->object_class);
  if (mrb_class_p(aot_own_constant(S, object, names[HIDDEN]))) return 1;
  mrb_value random = aot_own_constant(S, object, names[RANDOM]),
            generator = aot_own_constant(S, random, names[DEFAULT]);
  return mrb_class_p(random) && mrb_type(generator) == MRB_TT_ISTRUCT &&
         aot_has_class(generator, mrb_class_ptr(random));
}

// helper: aot_has_position
/* True for the index of a character, or of the end, in a String that is known to have one byte to a character. */
AOT_INLINE int
aot_has_position(mrb_value string, mrb_value index)
{
  return !aot_may_be_wide(string) && aot_is_between(index, -RSTRING_LEN(string), RSTRING_LEN(string));
}

// helper: aot_is_boundary
AOT_INLINE int
aot_is_boundary(mrb_value string, mrb_value offset)
{
  if (!aot_is_between(offset, 0, 0xfffffff)) return 0;
  return !AOT_UTF8 || mrb_fixnum(offset) >= RSTRING_LEN(string) ||
         (RSTRING_PTR(string)[mrb_fixnum(offset)] & 0xc0) != 0x80;
}

// helper: aot_is_character_set
/* True for an argument of tr that is ASCII and has no range that runs backwards. */
AOT_CALLED int
aot_is_character_set(mrb_value string)
{
  aot_text set = aot_text_of(string);
  for (mrb_int i = 1; i + 1 < set.len; i++) {
    if (set.ptr[i] == '-' && set.ptr[i - 1] > set.ptr[i + 1]) return 0;
  }
  return set.len < 0xffff && aot_ascii_run(set) == set.len;
}

// helper: aot_takes_splice
AOT_CALLED int
aot_takes_splice(mrb_value array, mrb_value first, mrb_value part)
{
  mrb_int size = RARRAY_LEN(array), more = mrb_array_p(part) ? RARRAY_LEN(part) : 1;
  return aot_is_between(first, -size, size) && size + more <= aot_longest_array() &&
         !(mrb_array_p(part) && mrb_ptr(part) == mrb_ptr(array));
}

// helper: aot_starts_with_plain_key
AOT_CALLED int
aot_starts_with_plain_key(mrb_value hash)
{
  const struct RHash *h = mrb_hash_ptr(hash);
  if (h->size == 0) return 1;
  const aot_entry *entry = aot_hash_entries(h);
  while (mrb_undef_p(entry->key)) entry++;
  return aot_is_plain_key(entry->key);
}

// helper: aot_copy_hash
AOT_CALLED mrb_value
aot_copy_hash(aot_state *S, mrb_value hash)
{
  mrb_value copy = mrb_hash_dup(S->mrb, hash);
  if (mrb_hash_ptr(hash)->iv) mrb_iv_copy(S->mrb, copy, hash);
  return copy;
}
