"""A tiny CLIP or SigLIP model, with its tokenizer."""

import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from toy import randomised

WORDS = ["<pad>", "?", "a", "photo", "of", "person", ".", "warm", "poor", "red", "blue", "<end>"]
SHAPE = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 48,
}


def tiny_model(family, folder):
    text = SHAPE | {
        "vocab_size": len(WORDS),
        "eos_token_id": len(WORDS) - 1,
        "bos_token_id": 1,
        "pad_token_id": 0,
    }
    vision = SHAPE | {"patch_size": 8, "image_size": 32}
    config = transformers.AutoConfig.for_model(family, text_config=text, vision_config=vision)
    model = randomised(config, folder)
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        "$A <end>", special_tokens=[("<end>", len(WORDS) - 1)]
    )
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>")
    wrapped.save_pretrained(folder)
    return model, wrapped
