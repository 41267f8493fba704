program: scale.hip
params: {word: hello}
args: [$word]
