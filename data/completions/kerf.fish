# Completion for kerf. All that it offers comes from `kerf --complete`.

function __kerf_complete
    set -l words (commandline --tokenize --current-process --cut-at-cursor)
    set -l token (commandline --current-token --cut-at-cursor)
    set -l typed (string unescape -- "$token")
    set -l program (string replace --regex -- '^~' $HOME $words[1])
    set -l answer ($program --complete $words[2..] "$typed" 2>/dev/null)
    switch "$answer[1]"
        case files
            # For a command that it does not know, fish offers files, also after a flag's =.
            complete --do-complete "__kerf_unknown $token"
        case folders
            complete --do-complete "__kerf_unknown $token" | string match --entire --regex '/$'
        case 'command *'
            set -l first (math (string split --fields 2 ' ' $answer[1]) + 2)
            complete --do-complete (string join -- ' ' (string escape -- $words[$first..]) "$token")
        case words
            string join -- \n $answer[2..]
    end
end

complete --command kerf --no-files --keep-order --arguments '(__kerf_complete)'
